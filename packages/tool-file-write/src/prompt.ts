export const PROMPT = `Creates a file and its folders, or replaces all of a file. \
To replace one, Read all of it first; it keeps its encoding and line ends. For part of a file, use Edit.`;
