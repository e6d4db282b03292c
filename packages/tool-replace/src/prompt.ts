export const PROMPT = `Replaces text in all files that a glob matches, except ignored ones: all change or none. \
Use it for a rename. Mode word matches whole words. \
Mode regex is RE2 (no lookahead), with ^ and $ per line; the replacement takes $1 or $<name>, and its backslashes are literal. \
dry_run only shows counts and the diff.`;
