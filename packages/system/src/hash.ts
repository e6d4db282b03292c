/** node:crypto is loaded on first use, because importing it would add milliseconds to every start. */
export const sha256 = (content: string | Uint8Array): string =>
  process.getBuiltinModule('node:crypto').createHash('sha256').update(content).digest('hex');
