import { Highlighter } from '../highlight.ts';
import type { DiffLine } from './parse.ts';

/** The rest of a longer diff is plain, so that it appears without a wait. */
const MAX_HIGHLIGHTED_LINES = 2000;

/** Colours the lines of each file's new version. A line is left out if its file's language is unknown. */
export function highlightLines(lines: readonly DiffLine[]): Map<DiffLine, string> {
  const highlighted = new Map<DiffLine, string>();
  let highlighter: Highlighter | undefined;
  let nextNumber = 0;
  for (const line of lines.slice(0, MAX_HIGHLIGHTED_LINES)) {
    if (line.kind === 'file') highlighter = undefined;
    if (line.kind !== 'added' && line.kind !== 'context') continue;
    // A string or a comment that is open at the end of a hunk may close in the lines that are skipped.
    if (!highlighter || line.number !== nextNumber) highlighter = new Highlighter(languageOf(line.file));
    nextNumber = line.number + 1;
    if (highlighter.isAvailable) highlighted.set(line, highlighter.next(line.text));
  }
  return highlighted;
}

/** The extension, or a whole name such as `Makefile`. Git puts an unusual name in quotes. */
const languageOf = (file: string): string => /([^./]*?)"?$/.exec(file)?.[1] ?? '';
