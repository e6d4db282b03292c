import { detect } from './detect.ts';

export const MASK = '[secret hidden]';

/** Lines that are known to hold a secret, each with what to show instead. */
export type Masks = ReadonlyMap<string, string>;

/**
 * Hides the secrets in a text that someone will read. A diff may show too little of a secret for it to be recognised,
 * such as the middle of a key; `masks` covers those lines.
 */
export async function redact(text: string, file?: { path: string; masks: Masks }): Promise<string> {
  let safe = '';
  let position = 0;
  for (const { start, end } of await detect(text, file?.path)) {
    // Each line keeps its place, and in a diff its sign.
    safe += text.slice(position, start) + text.slice(start, end).replace(/(\n[ +-]?)?[^\n]+/g, `$1${MASK}`);
    position = end;
  }
  safe += text.slice(position);
  return file?.masks.size ? safe.replace(/(?<=(?:^|\n)[ +-])[^\n]+/g, (line) => file.masks.get(line) ?? line) : safe;
}
