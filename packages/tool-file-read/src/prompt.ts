export const PROMPT = `Reads a text file in any encoding, a folder, an image or a PDF's text. \
It adds a number and a tab before each line. A long file is paged. Prefer it to cat, head or ls.`;
