// Explains why old_string did not match, so that the model can correct it in one attempt.
import type { TextFile } from '@helve/core';
import { EXCERPT } from '../constants.ts';
import { linesAt } from './exact.ts';
import { findNearest } from './nearest.ts';

interface FailedMatch {
  file: TextFile;
  needle: string;
  replacement: string;
  /** The most similar text, as whole lines. It is empty if nothing is similar. */
  nearest: string;
}

const removeWhitespace = (text: string): string => text.replace(/\s+/g, '');
const normalizePunctuation = (text: string): string =>
  text
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\p{Pd}/gu, '-');
const matchesAfter =
  (normalize: (text: string) => string) =>
  ({ nearest, needle }: FailedMatch): boolean =>
    nearest !== '' && normalize(nearest).includes(normalize(needle));

/** Only the first hint that applies is shown. */
const HINTS: { hint: string; applies(failed: FailedMatch): boolean }[] = [
  {
    hint: "Leave out Read's line numbers and the tab after each.",
    applies: ({ needle }) => needle.split('\n').every((line) => line === '' || /^ *\d+\t/.test(line)),
  },
  { hint: 'Every line ending is matched as \\n.', applies: ({ needle }) => needle.includes('\r') },
  { hint: 'Only the whitespace differs.', applies: matchesAfter(removeWhitespace) },
  { hint: 'Only the kind of quotes or dashes differs.', applies: matchesAfter(normalizePunctuation) },
  {
    hint: 'The file spells an accented letter in another Unicode form. Match the text beside it.',
    applies: matchesAfter((text) => text.normalize()),
  },
  {
    hint: 'new_string is there already, so this edit may have been made.',
    applies: ({ nearest, needle, replacement }) =>
      replacement.length > needle.length / 2 && nearest.includes(replacement),
  },
  {
    hint: "The file's encoding is uncertain. Read it with `encoding` first.",
    applies: ({ file, needle }) => file.encoding.certainty === 'uncertain' && /\P{ASCII}/u.test(needle),
  },
];

export function explainNoMatch(file: TextFile, needle: string, replacement: string): string {
  const { text, path } = file;
  const found = findNearest(text, needle);
  const start = found ? Math.max(text.lastIndexOf('\n', found.start) + 1, found.start - EXCERPT.lineLength / 2) : 0;
  const end = found ? Math.min(text.indexOf('\n', found.end) + 1 || text.length, found.end + EXCERPT.lineLength) : 0;
  const nearest = text.slice(start, end);
  const hint = HINTS.find(({ applies }) => applies({ file, needle, replacement, nearest }))?.hint;
  const opening = `old_string is not in ${path}.${hint ? ` ${hint}` : ''}`;
  if (!found) return `${opening} Nothing in it is similar: Read the file, and copy the text exactly.`;

  const lines = nearest.replace(/\n$/, '').split('\n');
  const needleLines = new Set(needle.split('\n'));
  // A long excerpt is centred on its first differing line. Line 0 is skipped, as the match may start in its middle.
  const differing = lines.findIndex((line, index) => index > 0 && !needleLines.has(line));
  const skipped = Math.max(0, Math.min(differing - EXCERPT.lines / 2, lines.length - EXCERPT.lines));
  const [firstLine = 1] = linesAt(text, [start]);
  const excerpt = lines
    .slice(skipped, skipped + EXCERPT.lines)
    .map((line, index) => `${firstLine + skipped + index}\t${showWhitespace(line)}`);
  return `${opening} The nearest text, with → for a tab and · for a space:\n${excerpt.join('\n')}`;
}

/** Makes whitespace visible, except for single spaces between words, so that the line stays readable. */
function showWhitespace(line: string): string {
  const shown = line.length > EXCERPT.lineLength ? `${line.slice(0, EXCERPT.lineLength)}…` : line;
  return shown
    .toWellFormed()
    .replace(/^ | $|(?<=[ \t]) | (?=[ \t])/g, '·')
    .replaceAll('\t', '→')
    .replace(/(?! )[\p{Z}\p{Cc}\p{Cf}]/gu, (each) => `⟨U+${hexOf(each)}⟩`);
}

const hexOf = (character: string): string =>
  (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
