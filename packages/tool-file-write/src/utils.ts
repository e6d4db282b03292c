import { assertNoPlaceholder, type FileChange, pluralize, type ToolContext } from '@helve/core';
import { BOM } from './constants.ts';
import type { WriteData, WriteInput } from './types.ts';
import { checkPath, requireFullyRead } from './validation.ts';

interface WritePlan {
  change: FileChange;
  isNew: boolean;
  /** True if the content has CRLF but the file's existing line endings are used instead. */
  ignoresCrlf: boolean;
}

export async function planWrite(input: WriteInput, { files }: ToolContext): Promise<WritePlan> {
  const { file_path, content } = input;
  checkPath(input);
  const existing = await files.stat(file_path);
  if (!existing) return { change: await files.create(file_path, content), isNew: true, ignoresCrlf: false };

  const file = requireFullyRead(await files.openText(file_path), existing.path);
  const ignoresCrlf = file.text.includes('\n') && content.includes('\r\n');
  let text = ignoresCrlf ? content.replaceAll('\r\n', '\n') : content;
  if (file.size > 0 && text.startsWith(BOM)) text = text.slice(BOM.length);
  assertNoPlaceholder(file.path, file.text, text);
  // Editing the whole text, instead of rewriting the file, preserves the bytes of unchanged lines.
  return { change: await file.edit([{ start: 0, end: file.text.length, text }]), isNew: false, ignoresCrlf };
}

export const dataOf = async ({ change, isNew }: WritePlan): Promise<WriteData> => ({ ...(await change.diff()), isNew });

export function summaryOf({ change, isNew, ignoresCrlf }: WritePlan, { path, added, removed }: WriteData): string {
  if (isNew) return `Created ${path} (${pluralize(added, 'line')}).`;
  const summary = change.isEmpty ? `${path} already has this content.` : `Replaced ${path} (+${added} -${removed}).`;
  return ignoresCrlf ? `${summary} It keeps its own line endings; a command can convert them.` : summary;
}
