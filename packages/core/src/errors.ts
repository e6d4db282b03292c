const BRAND = Symbol.for('helve.ToolError');

/** An expected failure. Its message goes to the model as it is, so it names the cause and the next step. */
export class ToolError extends Error {
  override readonly name: string = 'ToolError';

  constructor(message: string, options?: ErrorOptions) {
    super(message, options);
    Object.defineProperty(this, BRAND, { value: true });
  }
}

/** Unlike `instanceof`, this recognises a ToolError from another installed copy of this package. */
export const isToolError = (error: unknown): error is ToolError => error instanceof Error && BRAND in error;

/** The message of anything that was thrown. */
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
