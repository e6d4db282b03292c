/** What the model reads: when to use the tool, when not, and what its errors mean. */
export const PROMPT = 'Counts the words in one text file. It does not take a folder, or a file over 10 MB.';
