export const NAME = 'Bash';

export const DEFAULT_TIMEOUT_MS = 120_000;
export const MAX_TIMEOUT_MS = 600_000;

/** A result names this many changed files, and counts the others. */
export const MAX_NAMED_FILES = 5;

/** Commands for which exit code 1 is a normal result, and what it means. */
export const EXIT_ONE_MEANS: ReadonlyMap<string, string> = new Map([
  ...['grep', 'egrep', 'fgrep', 'zgrep', 'rg', 'pgrep', 'git grep'].map((name) => [name, 'no match'] as const),
  ...['diff', 'cmp', 'git diff'].map((name) => [name, 'they differ'] as const),
  ...['test', '['].map((name) => [name, 'false'] as const),
]);

/** Matches a command that changes only the variables of the shell that runs it, to select a toolchain. */
export const ACTIVATES_ENVIRONMENT =
  /(?:^|[;&|]\s*)(?:(?:source|\.) +(?:"[^"]*activate"|[^\s;&|]*activate["']?)|(?:conda|mamba|micromamba|pyenv) activate|nvm use|workon)(?=$|[\s;&|])/m;
export const ACTIVATION_NOTE =
  'The activated environment lasts only for this call. Activate it again in each call, or run its programs by path.';
