export const PROMPT = `Reads a text file in any encoding, a folder's listing, an image, or a PDF's text. \
Each line starts with its number and a tab, which are not in the file. \
A long file comes in pages, and a note says how to go on. Use this, not cat, head or ls.`;
