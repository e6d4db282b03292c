export const NAME = 'Glob';

export const MAX_FILES = 500;
