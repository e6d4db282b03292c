import type { ToolContext, Validation } from '@helve/core';
import { MAX_FILE_BYTES } from './constants.ts';
import type { SampleInput } from './types.ts';

/** Runs before the user is asked. Each refusal tells the model what to do next. */
export async function validateInput({ file_path }: SampleInput, { files }: ToolContext): Promise<Validation> {
  const info = await files.stat(file_path);
  if (info?.kind !== 'file') return { ok: false, message: `${file_path} is not a file. Find the path with Glob.` };
  if (info.size > MAX_FILE_BYTES) return { ok: false, message: `${file_path} is over 10 MB. Use wc -w instead.` };
  return { ok: true };
}
