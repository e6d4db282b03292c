export const PROMPT = `Lists the files that match a glob, sorted by path.
Without a slash (*.ts) it matches names at any depth; with one (src/**/*.{ts,tsx}, ./*.md), from path.
Skips secret and untracked ignored files. To look in an ignored folder, give it as path.`;
