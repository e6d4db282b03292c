export const NAME = 'AskUserQuestion';

/** Each choice is picked with one digit, and the last digit is kept for a typed answer. */
export const MAX_CHOICES = 8;
export const MAX_QUESTIONS = 4;
