import { findSecrets } from './detect.ts';

export const MASK = '[secret hidden]';

/** Maps each line that is known to contain a secret to its masked form. */
export type Masks = ReadonlyMap<string, string>;

/**
 * Hides the secrets in a text that someone will read. A diff may show too little of a secret for it to be recognised,
 * such as the middle of a key; `masks` covers those lines.
 */
export async function redact(text: string, file?: { path: string; masks: Masks }): Promise<string> {
  let safe = '';
  let position = 0;
  for (const { start, end } of await findSecrets(text, file?.path)) {
    // Line breaks are kept, and so is each line's diff sign.
    safe += text.slice(position, start) + text.slice(start, end).replace(/(\n[ +-]?)?[^\n]+/g, `$1${MASK}`);
    position = end;
  }
  safe += text.slice(position);
  return file?.masks.size ? safe.replace(/(?<=(?:^|\n)[ +-])[^\n]+/g, (line) => file.masks.get(line) ?? line) : safe;
}
