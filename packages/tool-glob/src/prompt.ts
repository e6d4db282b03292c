export const PROMPT = `Lists the files that match a glob, sorted by path.
A glob without a slash (*.ts) matches names at any depth; one with a slash (src/**/*.{ts,tsx}, ./*.md) matches from the folder.
Secret and untracked ignored files are left out. To look in an ignored folder, give it as path.`;
