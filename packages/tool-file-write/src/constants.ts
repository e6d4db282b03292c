export const NAME = 'Write';

export const BOM = '\uFEFF';
