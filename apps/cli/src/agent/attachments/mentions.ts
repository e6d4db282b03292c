// The syntax of `@path` in a prompt.

import fs from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { expandHome } from '@helve/core/guard';
import { attempt } from '@helve/system';

const MENTION = /(?<=^|[\s([])@(?:"[^"\n]+"|(?:\\ |\S)+)/g;
/** The last punctuation mark, possessive or line number, which may belong to the sentence rather than to the name. */
const SUFFIX = /(?:[.,;:!?)\]'"]|['’]s|(?::|#L?)\d+(?:-L?\d+)?)$/;
const MAX_SUFFIXES = 4;

/** Each `@word` or `@"some words"` as it is written. Many are not files, such as `@types/node`. */
export const promptMentions = (text: string): string[] => [...new Set(text.match(MENTION))];

export const mentionOf = (path: string): string => (/\s/.test(path) ? `@"${path}"` : `@${path}`);

/** The absolute path of the file that a mention names. A folder counts only if it is written with a slash. */
export function resolveMention(mention: string, workspace: string): string | undefined {
  let name = /^@"(.+)"$/.exec(mention)?.[1] ?? mention.slice(1).replaceAll('\\ ', ' ');
  for (let removed = 0; removed <= MAX_SUFFIXES; removed++) {
    const path = resolve(workspace, expandHome(name, homedir()));
    const stats = attempt(() => fs.statSync(path, { throwIfNoEntry: false }));
    if (stats?.isFile() || (stats?.isDirectory() && /.\//.test(name))) return path;
    if (!SUFFIX.test(name)) break;
    name = name.replace(SUFFIX, '');
  }
  return undefined;
}
