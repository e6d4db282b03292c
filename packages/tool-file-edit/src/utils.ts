import { assertNoPlaceholder, type FileChange, type ToolContext, ToolError } from '@helve/core';
import { linesAt } from './match/exact.ts';
import type { EditData, EditInput } from './types.ts';
import { checkStrings, requireMatches } from './validation.ts';

interface EditPlan {
  change: FileChange;
  replacements: number;
  firstLine: number;
}

/** Uses the file's current content, so no earlier Read is needed. */
export async function planEdit(given: EditInput, context: ToolContext): Promise<EditPlan> {
  const input = withLfLineEndings(given);
  checkStrings(input);
  const file = await context.files.openText(input.file_path);
  if (!file) throw new ToolError(`${input.file_path} is a binary file, and Edit changes only text.`);
  const starts = requireMatches(file, input);
  assertNoPlaceholder(file.path, input.old_string, input.new_string);
  const edits = starts.map((start) => ({ start, end: start + input.old_string.length, text: input.new_string }));
  const change = await file.edit(edits);
  if (change.isEmpty) throw new ToolError(`This would not change ${file.path}: Edit keeps a file's line endings.`);
  const [firstLine = 1] = linesAt(file.text, starts.slice(0, 1));
  return { change, replacements: starts.length, firstLine };
}

export const dataOf = async ({ change, replacements }: EditPlan): Promise<EditData> => ({
  ...(await change.diff()),
  replacements,
});

/** `TextFile.text` has only LF line endings. If old_string uses CRLF, both strings are converted. */
function withLfLineEndings(input: EditInput): EditInput {
  if (!input.old_string.includes('\r\n')) return input;
  const plain = (text: string): string => text.replaceAll('\r\n', '\n');
  return { ...input, old_string: plain(input.old_string), new_string: plain(input.new_string) };
}
