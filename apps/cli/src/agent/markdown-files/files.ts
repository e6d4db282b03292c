// Finds and reads the Markdown files of a set-up: instructions, rules, skills, commands and subagents.

import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '@helve/core/guard';
import { attempt, decodeText, isBinary } from '@helve/system';

const MAX_FILE_SIZE = 2 ** 20;
const MAX_ENTRIES = 5000;

/** Sorted. Empty if there is no such folder. */
export const namesIn = (folder: string): string[] => (isFolder(folder) ? fs.readdirSync(folder).sort() : []);

export const isFolder = (file: string): boolean =>
  attempt(() => fs.statSync(file, { throwIfNoEntry: false })?.isDirectory()) ?? false;

/** The `.md` files under a folder. Links are followed, and each folder is visited once. */
export function markdownFilesUnder(root: string, onProblem: (file: string, error: unknown) => void): string[] {
  const files: string[] = [];
  const folders = isFolder(root) ? [root] : [];
  const visited = new Set<string>();
  let entries = 0;
  for (const folder of folders) {
    try {
      if (visited.size === visited.add(fs.realpathSync(folder)).size) continue;
      for (const name of namesIn(folder).filter((each) => !each.startsWith('.'))) {
        const file = path.join(folder, name);
        if (++entries > MAX_ENTRIES) {
          onProblem(`The rest of ${root}`, new Error(`the folder holds over ${MAX_ENTRIES} entries`));
          return files;
        }
        if (isFolder(file)) folders.push(file);
        else if (/\.md$/i.test(name)) files.push(file);
      }
    } catch (error) {
      onProblem(folder, error);
    }
  }
  return files;
}

/**
 * The text of a file, with LF line endings. It reaches the model without approval, so a project's file must lie in
 * `boundary`, with its links followed. Throws the reason if the file cannot be used.
 */
export function readText(file: string, boundary = '/'): string {
  if (!fs.existsSync(file)) throw new Error('it does not exist, or is a broken link');
  if (!isWithin(fs.realpathSync(file), boundary)) throw new Error('it is outside the project');
  const info = fs.statSync(file);
  if (!info.isFile()) throw new Error('it is not a file');
  if (info.size > MAX_FILE_SIZE) throw new Error('it is over 1 MB');
  const bytes = fs.readFileSync(file);
  if (isBinary(bytes)) throw new Error('it is not text');
  return decodeText(bytes).replace(/\r\n?/g, '\n');
}

/** As `readText`, but a link must lead to a Markdown or text file too. */
export function readMarkdown(file: string, boundary?: string): string {
  const text = readText(file, boundary);
  if (!/\.(mdc?|txt)$/i.test(fs.realpathSync(file))) throw new Error('it is a link to a file that is not Markdown');
  return text;
}
