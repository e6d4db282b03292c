export const PROMPT = `Replaces old_string with new_string in a file. Both are literal. \
old_string must match exactly, indentation included and without Read's line numbers, and in one place only: \
add nearby text to make it unique, or set replace_all. Write line ends as \\n; the file keeps its own, and its encoding. \
Use Write for a new file, and Replace for many files.`;
