import { DEFAULT_LIMIT } from './constants.ts';

export const PROMPT = `Searches file contents with a ripgrep regex. Escape a literal ( [ { or dot.
output_mode defaults to files_with_matches; content gives path:line:text, with -A, -B, -C lines after, before, around.
Sorted by path. head_limit (default ${DEFAULT_LIMIT}) and offset page through files or matching lines.
Skips ignored, binary and secret files. To search an ignored path, give it as path.`;
