export const PROMPT = `Creates a file and its folders, or replaces one. \
Read all of an existing file first; it keeps its encoding and line ends. For a part, use Edit.`;
