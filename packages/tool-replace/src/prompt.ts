export const PROMPT = `Replaces text in every file that a glob matches, except ignored ones: all change or none. \
Use it for a rename. Mode word matches whole words only. \
Mode regex is RE2 (no lookahead), with ^ and $ per line, and $1 or $<name> in the replacement, where a backslash is plain text. \
dry_run shows the counts and the diff, and changes nothing.`;
