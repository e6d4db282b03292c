/** A failure that is the user's to mend. Its message names the cause and the remedy, and is printed with no stack. */
export class Failure extends Error {
  readonly exitCode: number = 1;
}

/** The command line itself is wrong. */
export class UsageError extends Failure {
  override readonly exitCode: number = 2;
}
