/** An error that the user can correct. Its message names the cause and the remedy, and is shown without a stack. */
export class UserError extends Error {}
