export const PROMPT = `Reads a text file in any encoding, a folder's listing, an image, or a PDF's text. \
Each line starts with its number and a tab, which are not in the file. \
A long file is paged, and a note says how to continue. Prefer it to cat, head or ls.`;
