// Changes a JSON file of settings, and keeps its comments and layout.
import fs from 'node:fs';
import path from 'node:path';
import { replaceFile, rewriteFile } from '@helve/system';
import { applyEdits, createScanner, findNodeAtLocation, type JSONPath, modify, parseTree } from 'jsonc-parser';
import { UserError } from '../../agent/errors.ts';
import { staysWithin } from '../../agent/project.ts';
import { readDocument } from './document.ts';
import { SETTINGS_VERSION } from './fields.ts';
import { LOCAL_SETTINGS, SERVERS_FILE } from './project.ts';

/** Creates the file if it is missing. A file of the `workspace` must not be a link that leads out of it. */
export function editSettings(file: string, workspace: string | undefined, change: (text: string) => string): void {
  const folder = path.dirname(file);
  if (workspace) {
    fs.mkdirSync(folder, { recursive: true });
    if (![folder, file].every((each) => each === workspace || !fs.existsSync(each) || staysWithin(workspace, each)))
      throw new UserError(`${file} is a link that leads out of the project.`);
  }
  const document = readDocument(file);
  const isShared = path.basename(file) === SERVERS_FILE;
  const empty = isShared ? '{}' : `{\n  "version": ${SETTINGS_VERSION}\n}`;
  const text = change(document?.root ? document.text : `${document?.text ?? ''}\n${empty}\n`.trimStart());
  if (document) rewriteFile(fs.realpathSync(file), Buffer.from(text));
  else replaceFile(file, text, isShared ? 0o644 : undefined);
  if (!document && file.endsWith(LOCAL_SETTINGS)) keepOutOfGit(file);
}

export function withValue(text: string, place: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  return applyEdits(text, modify(text, place, value, { formattingOptions }));
}

/** `modify` would also remove the comments between the member and its neighbours. */
export function withoutMember(text: string, place: JSONPath): string {
  const root = parseTree(text);
  const member = root && findNodeAtLocation(root, place)?.parent;
  if (!member) return text;
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const end = member.offset + member.length;
  const comma = commaAfter(text, end) ?? (previous && commaAfter(text, previous.offset + previous.length));
  const start = member.offset - (/(\r?\n)?[ \t]*$/.exec(text.slice(0, member.offset))?.[0].length ?? 0);
  // The line break stays if anything else is on the line, or the rest could join a comment on the line above.
  const isAlone = /^[ \t]*,?[ \t]*\r?\n/.test(text.slice(end));
  const offset = isAlone ? start : member.offset;
  const edits = [{ offset, length: end - offset, content: '' }];
  return applyEdits(text, comma === undefined ? edits : [...edits, { offset: comma, length: 1, content: '' }]);
}

function commaAfter(text: string, offset: number): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function keepOutOfGit(file: string): void {
  const ignoreFile = path.join(path.dirname(file), '.gitignore');
  if (!fs.lstatSync(ignoreFile, { throwIfNoEntry: false }))
    fs.writeFileSync(ignoreFile, `/.gitignore\n/${path.basename(file)}\n`);
}
