/** UTF-8, or UTF-16 where a byte order mark says so, as Windows saves it. The mark is dropped. */
export function decodeText(bytes: Uint8Array): string {
  const mark = Buffer.from(bytes.subarray(0, 2)).toString('hex');
  const encoding = mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8';
  return new TextDecoder(encoding as 'utf-8').decode(bytes);
}
