import { UserError } from '../agent/errors.ts';

/** The command line itself is wrong. The program exits with code 2. */
export class UsageError extends UserError {}
