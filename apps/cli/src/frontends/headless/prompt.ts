import fs from 'node:fs';
import { decodeText } from '@helve/system';
import { UsageError } from '../../setup/usage-error.ts';
import { warn } from '../print.ts';

export const LARGEST_INPUT = 10 * 2 ** 20;
const SILENCE_MS = 3000;

/** The typed prompt, then whatever is piped in. If both are empty, `fallback` gives the prompt. */
export async function readPrompt(typed: string, fallback?: () => string): Promise<string> {
  const piped = await readPipedInput(typed.trim() !== '' || fallback !== undefined);
  const prompt = [typed, piped].filter((part) => part.trim()).join('\n\n') || fallback?.();
  if (!prompt) throw new UsageError('-p needs a request: helve -p "your request", or pipe one in.');
  return prompt;
}

/**
 * A pipe is read to its end, however slow it is. A parent program often leaves a socket open by accident, so if there
 * is already a prompt, a socket that sends nothing is ignored after a short wait.
 */
export async function readPipedInput(isOptional: boolean): Promise<string> {
  const input = fs.fstatSync(0);
  if (!input.isFIFO() && !input.isFile() && !input.isSocket()) return '';
  const reader = Bun.stdin.stream().getReader();
  const silence = setTimeout(() => {
    if (!isOptional || !input.isSocket()) return warn('Waiting for piped input. If there is none, add < /dev/null.');
    warn('Nothing came on standard input, so Helve continues without it. Close it to skip this wait.');
    reader.cancel();
  }, SILENCE_MS);

  const chunks: Uint8Array[] = [];
  for (let size = 0; ; ) {
    const { value } = await reader.read();
    clearTimeout(silence);
    if (!value) return decodeText(Buffer.concat(chunks));
    size += value.length;
    if (size > LARGEST_INPUT)
      throw new UsageError('The piped input is over 10 MB. Save it to a file, and name the file.');
    chunks.push(value);
  }
}
