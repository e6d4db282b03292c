export type DiffLine =
  | { kind: 'file'; text: string }
  /** Metadata about a file or a line, such as a mode change. */
  | { kind: 'note'; text: string }
  /** Unchanged lines were skipped. */
  | { kind: 'gap' }
  | ContentLine;

export interface ContentLine {
  kind: 'added' | 'removed' | 'context';
  text: string;
  /** In the old file for a removed line, and in the new file for the others. */
  number: number;
  /** Its position among the lines of the diff's text, from 0. */
  index: number;
  /** The name of its file. */
  file: string;
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const IGNORED_HEADER = /^(index |Index: |={10,}$|similarity index |$)/;
const PLAIN_FILE = /^((?:new|deleted) file) mode 100644$/;

/**
 * Parses a unified diff for display. It never throws, because a diff may have been truncated. A line that is not
 * understood becomes a note, so that the user still sees it.
 */
export function parseDiff(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  const old = { number: 0, left: 0 };
  const now = { number: 0, left: 0 };
  let file: { kind: 'file'; text: string } | undefined;
  let name = '';
  let oldHeader = '';
  const nameFile = (header: string, hasPrefix = true): void => {
    if (!file) {
      file = { kind: 'file', text: '' };
      lines.push(file);
    }
    const named = hasPrefix ? header.replace(/^("?)[ab]\//, '$1') : header;
    if (named !== '/dev/null') name = file.text = named;
  };

  for (const [index, line] of diff.split('\n').entries()) {
    const text = line.slice(1);
    const hunk = HUNK.exec(line);
    if (line.startsWith('-') && old.left > 0) {
      lines.push({ kind: 'removed', text, index, number: old.number++, file: name });
      old.left--;
    } else if (line.startsWith('+') && now.left > 0) {
      lines.push({ kind: 'added', text, index, number: now.number++, file: name });
      now.left--;
    } else if (line.startsWith(' ') && now.left > 0) {
      lines.push({ kind: 'context', text, index, number: now.number++, file: name });
      old.number++;
      old.left--;
      now.left--;
    } else if (hunk) {
      if (!file && lines.length > 0) lines.push({ kind: 'gap' });
      file = undefined;
      Object.assign(old, { number: Number(hunk[1]), left: Number(hunk[2] ?? 1) });
      Object.assign(now, { number: Number(hunk[3]), left: Number(hunk[4] ?? 1) });
    } else if (line.startsWith('diff --git ')) {
      file = undefined;
      old.left = now.left = 0;
      nameFile(line.slice(line.search(/ "?b\//) + 1));
    } else if (line.startsWith('--- ') || line.startsWith('+++ ')) {
      const header = line.slice(4).replace(/\t.*/, '');
      // Git's prefixes make the two headers differ. If they are equal, `a/` or `b/` is a real folder.
      nameFile(header, header !== oldHeader);
      oldHeader = line.startsWith('-') ? header : '';
    } else if (PLAIN_FILE.test(line)) lines.push({ kind: 'note', text: line.replace(PLAIN_FILE, '$1') });
    else if (!IGNORED_HEADER.test(line)) lines.push({ kind: 'note', text: line.replace(/^\\ /, '') });
  }
  return lines;
}

export const isContent = (line: DiffLine): line is ContentLine => 'number' in line;
