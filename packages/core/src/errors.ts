const BRAND = Symbol.for('helve.ToolError');

/** An expected failure. Its message goes to the model as it is, so it names the cause and the next step. */
export class ToolError extends Error {
  override readonly name: string = 'ToolError';

  constructor(message: string, options?: ErrorOptions) {
    super(message, options);
    Object.defineProperty(this, BRAND, { value: true });
  }
}

/** Unlike `instanceof`, this knows a ToolError from another installed copy of this package. */
export const isToolError = (error: unknown): error is ToolError => error instanceof Error && BRAND in error;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The system's code for a failure, such as `ENOENT`. */
export const codeOf = (error: unknown): string | undefined =>
  error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;

/** Undefined if `work` throws. */
export function attempt<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
