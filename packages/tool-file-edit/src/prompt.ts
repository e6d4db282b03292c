export const PROMPT = `Replaces old_string with new_string in a file, literally. \
old_string must match exactly (with indentation, without Read's line numbers) and only once: \
add nearby text, or set replace_all. Write line ends as \\n; the file keeps its own, and its encoding. \
Use Write for a new file, Replace for many.`;
