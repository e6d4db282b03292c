import {
  type FileChange,
  limitList,
  quoteIfUnprintable,
  relativeIfInside,
  type ToolContext,
  ToolError,
} from '@helve/core';
import { MAX_BINARY_BYTES, MAX_CANDIDATES, MAX_LISTED_SKIPS, MAX_REPLACEMENTS } from './constants.ts';
import { type Matcher, textMatcher } from './match/text.ts';
import type { ReplaceInput } from './types.ts';
import {
  type ChangeTotals,
  checkCandidates,
  checkInput,
  checkTotals,
  inputWarnings,
  nothingToChange,
} from './validation.ts';

export interface ReplacePlan {
  files: { change: FileChange; replacements: number }[];
  /** Warnings about skipped files and about input that may be a mistake. */
  warnings: string[];
}

/** Files are read synchronously, so the loop yields this often to handle interrupts and redraw the screen. */
const PAUSE_EVERY_MS = 30;

const SKIP_LEADS = {
  binary: 'Skipped binary files that match',
  badName: 'Skipped files whose names are not UTF-8, which only a command can change',
};

/** Computes the change to every file. If one change cannot be made, the whole call fails. */
export async function planReplace(input: ReplaceInput, context: ToolContext): Promise<ReplacePlan> {
  checkInput(input);
  const matcher = await matcherFor(input);
  const scope = { path: input.path || '.', glob: input.glob };
  const containing = input.mode === 'regex' ? undefined : input.pattern;
  const { paths, total, hasUnreadable } = await context.search.files({ ...scope, containing, limit: MAX_CANDIDATES });
  checkCandidates(input, total);

  const files: ReplacePlan['files'] = [];
  const warnings = hasUnreadable ? ['Some files or folders could not be read, and may still contain the pattern.'] : [];
  const totals: ChangeTotals = { files: 0, bytes: 0, replacements: 0 };
  const skipped: Record<keyof typeof SKIP_LEADS, string[]> = { binary: [], badName: [] };
  let pausedAt = performance.now();
  for (const path of paths) {
    if (performance.now() - pausedAt > PAUSE_EVERY_MS) {
      await new Promise((resume) => setImmediate(resume));
      pausedAt = performance.now();
    }
    // The bytes of a name that are not UTF-8 were decoded as U+FFFD, so the path leads nowhere.
    if (path.includes('\uFFFD') && !(await context.files.stat(path))) {
      skipped.badName.push(path);
      continue;
    }
    const file = await context.files.openText(path);
    if (!file) {
      const bytes = await context.files.readBytes(path, { length: MAX_BINARY_BYTES });
      if (matcher(new TextDecoder().decode(bytes), 1).length > 0) skipped.binary.push(path);
      continue;
    }
    const matches = matcher(file.text, MAX_REPLACEMENTS + 1);
    totals.replacements += matches.length;
    checkTotals(totals);
    const edits = matches.filter(({ start, end, text }) => text !== file.text.slice(start, end));
    if (edits.length === 0) continue;
    // The file only starts as text, like a self-extracting installer. Shifting its bytes could break it.
    if (file.text.includes('\0')) {
      warnings.push(`${file.path} matches, but contains a NUL byte and is left alone. If it is text, use Edit.`);
      continue;
    }
    totals.files++;
    totals.bytes += edits.reduce((size, { text }) => size + text.length, file.size);
    checkTotals(totals);
    const change = await file.edit(edits);
    if (!change.isEmpty) files.push({ change, replacements: edits.length });
    if (change.notice) warnings.push(change.notice);
  }
  for (const kind of ['binary', 'badName'] as const) {
    const names = limitList(skipped[kind], MAX_LISTED_SKIPS, (path) =>
      quoteIfUnprintable(relativeIfInside(context.cwd, path)),
    );
    if (names.length > 0) warnings.push(`${SKIP_LEADS[kind]}: ${names.join(', ')}.`);
  }
  if (files.length > 0) return { files, warnings: [...inputWarnings(input), ...warnings] };
  if (warnings.length > 0) throw new ToolError(['Nothing to replace.', ...warnings].join('\n'));
  throw nothingToChange(input, containing ? (await context.search.files({ ...scope, limit: 1 })).total : total);
}

async function matcherFor({ pattern, replacement, mode }: ReplaceInput): Promise<Matcher> {
  if (mode === 'regex') return (await import('./match/regex.ts')).regexMatcher(pattern, replacement);
  return textMatcher(pattern.replaceAll('\r\n', '\n'), replacement, { wholeWord: mode === 'word' });
}
