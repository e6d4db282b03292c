export const PROMPT =
  'Loads tools that you know only by name, so that you can call them from your next reply on. Load all that a task needs in one call, and no others.';
