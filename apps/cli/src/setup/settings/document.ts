import fs from 'node:fs';
import { messageOf } from '@helve/core';
import { codeOf, decodeText, detectEncoding } from '@helve/system';
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { UserError } from '../../agent/errors.ts';

const LARGEST_FILE = 2 ** 20;

/** A JSON file as people save them: with a BOM, UTF-16, CRLF, comments or trailing commas. */
export interface JsonDocument {
  text: string;
  /** Undefined if the file holds nothing but space and comments. */
  root: Node | undefined;
  /** Whether the value contains an invalid byte, or a character that was decoded with a guessed encoding. */
  mayBeMisread(node: Node): boolean;
  /** `file:line:column`. */
  locationOf(offset: number): string;
}

/** Undefined if there is no such file. Throws, with the line and column, if it cannot be understood. */
export function readDocument(file: string, onProblem?: (text: string) => void): JsonDocument | undefined {
  if (!exists(file, onProblem)) return undefined;
  return parseDocument(
    file,
    readable(file, () => readBytes(file)),
  );
}

/** `file` names the source in messages. */
export function parseDocument(file: string, bytes: Buffer): JsonDocument {
  const encoding = detectEncoding(bytes).name;
  const text = decodeText(bytes, encoding);
  const doubtful = encoding.startsWith('UTF') ? /\uFFFD/ : /\P{ASCII}/u;
  const mayBeMisread = (node: Node): boolean =>
    node.children?.some(mayBeMisread) ?? doubtful.test(text.slice(node.offset, node.offset + node.length));
  const locationOf = (offset: number): string => {
    const lines = text.slice(0, offset).split(/\r\n?|\n/);
    return `${file}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
  };
  const errors: ParseError[] = [];
  const root = readable(file, () => parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true }));
  const [first] = errors;
  if (first) {
    const problem = printParseErrorCode(first.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    throw new UserError(
      `${locationOf(first.offset)}: this is not valid JSON (${problem}). Fix the file, or remove it.`,
    );
  }
  if (root && root.type !== 'object') throw new UserError(`${locationOf(root.offset)}: expected an object, in { }.`);
  return { text, root, mayBeMisread, locationOf };
}

/** A broken link exists, and then fails to be read. A folder that cannot be entered may be empty, so it is only reported. */
function exists(file: string, onProblem?: (text: string) => void): boolean {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    if (codeOf(error) !== 'ENOTDIR') onProblem?.(`Any settings in ${file} are ignored: ${messageOf(error)}.`);
    return false;
  }
}

function readBytes(file: string): Buffer {
  const info = fs.statSync(file);
  if (!info.isFile() || info.size > LARGEST_FILE) throw new Error('it is not an ordinary file of at most 1 MB');
  return fs.readFileSync(file);
}

function readable<Result>(file: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw new UserError(`${file} cannot be read: ${messageOf(error)}. Fix the file, or remove it.`);
  }
}
