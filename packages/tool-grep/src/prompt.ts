import { DEFAULT_LIMIT } from './constants.ts';

export const PROMPT = `Searches file contents with a ripgrep regular expression. Escape ( [ { . to match them literally.
output_mode: files_with_matches (the default), content (path:line:text; -A, -B and -C add lines after, before and around), or count.
Results are sorted by path. head_limit (default ${DEFAULT_LIMIT}) and offset page through files, or matching lines.
Ignored, binary and secret files are left out. To search an ignored file or folder, give it as path.`;
