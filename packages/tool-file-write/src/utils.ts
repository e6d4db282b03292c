import type { FileChange, ToolContext } from '@helve/core';
import { count } from '@helve/core';
import { BOM } from './constants.ts';
import type { WriteData, WriteInput } from './types.ts';
import { checkPath, requireSeen } from './validation.ts';

interface Plan {
  change: FileChange;
  isNew: boolean;
  /** The content has CRLF, and the file's own line ends are used instead. */
  ignoresCrlf: boolean;
}

export async function planWrite(input: WriteInput, { files }: ToolContext): Promise<Plan> {
  const { file_path, content } = input;
  checkPath(input);
  const existing = await files.stat(file_path);
  if (!existing) return { change: await files.create(file_path, content), isNew: true, ignoresCrlf: false };

  const file = requireSeen(await files.openText(file_path), existing.path);
  const ignoresCrlf = file.text.includes('\n') && content.includes('\r\n');
  let text = ignoresCrlf ? content.replaceAll('\r\n', '\n') : content;
  if (file.size > 0 && text.startsWith(BOM)) text = text.slice(BOM.length);
  // As one edit of the whole text, so each line that stays keeps its bytes.
  return { change: await file.edit([{ start: 0, end: file.text.length, text }]), isNew: false, ignoresCrlf };
}

export const dataOf = async ({ change, isNew }: Plan): Promise<WriteData> => ({ ...(await change.diff()), isNew });

export function summaryOf({ change, isNew, ignoresCrlf }: Plan, { path, added, removed }: WriteData): string {
  if (isNew) return `Created ${path} (${count(added, 'line')}).`;
  const summary = change.isEmpty ? `${path} already has this content.` : `Replaced ${path} (+${added} -${removed}).`;
  return ignoresCrlf ? `${summary} It keeps its own line ends; a command can convert them.` : summary;
}
