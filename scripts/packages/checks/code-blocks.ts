/** The fenced blocks of a Markdown file. */
export async function codeBlocksOf(file: string): Promise<{ language?: string; code: string }[]> {
  const markdown = await Bun.file(file).text();
  return [...markdown.matchAll(/^(`{3,})(\w*)\n(.*?)^\1$/gms)].map(([, , language, code = '']) => ({ language, code }));
}
