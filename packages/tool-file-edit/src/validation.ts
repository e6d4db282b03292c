import { type TextFile, ToolError } from '@helve/core';
import { MAX_COUNTED_MATCHES, MAX_LISTED_LINES, MAX_REPLACEMENTS } from './constants.ts';
import { findAll, linesAt } from './match/exact.ts';
import { explainNoMatch } from './match/explain.ts';
import type { EditInput } from './types.ts';

export function checkStrings({ old_string, new_string }: EditInput): void {
  if (old_string === '') {
    throw new ToolError('old_string is empty. Give the text to replace, or use Write for a new or empty file.');
  }
  if (old_string === new_string) {
    throw new ToolError('old_string and new_string are the same, or differ only in line endings, which Edit keeps.');
  }
}

/** Returns the offsets to replace. Without `replace_all`, overlapping matches are also ambiguous. */
export function requireMatches(file: TextFile, { old_string, new_string, replace_all }: EditInput): number[] {
  const limit = replace_all ? MAX_REPLACEMENTS : MAX_COUNTED_MATCHES;
  const starts = findAll(file.text, old_string, { overlapping: !replace_all, limit: limit + 1 });
  if (starts.length === 0) throw new ToolError(explainNoMatch(file, old_string, new_string));
  if (replace_all ? starts.length <= limit : starts.length === 1) return starts;

  const matches = `old_string matches ${starts.length > limit ? `over ${limit}` : starts.length} places in ${file.path}`;
  if (replace_all) throw new ToolError(`${matches}, too many for one Edit. Use a command such as sed.`);
  const lines = [...new Set(linesAt(file.text, starts))];
  const listed = lines.slice(0, MAX_LISTED_LINES).join(', ') + (lines.length > MAX_LISTED_LINES ? ', …' : '');
  throw new ToolError(
    `${matches} (${lines.length === 1 ? 'line' : 'lines'} ${listed}). Add context, or set replace_all.`,
  );
}
