import { buildTool, type InputJsonSchema, type Tool } from '@helve/core';
import { z } from 'zod';

const MAX_ATTEMPTS = 5;
const NAME = 'StructuredOutput';

export interface OutputSchema {
  schema: InputJsonSchema;
  /** What is wrong with the value. Undefined if it matches the schema. */
  problemOf(value: unknown): string | undefined;
}

/** Makes a turn end with a value that matches a schema. The model gives it by calling a tool. */
export class StructuredOutput {
  readonly tool: Tool;
  /** This turn's value, once the model has given a valid one. */
  value: object | undefined;
  #failures = 0;

  constructor({ schema, problemOf }: OutputSchema) {
    const tool = buildTool({
      name: NAME,
      description: 'Gives your final answer, and ends the turn. Call it once, when the work is done.',
      inputSchema: z.looseObject({}),
      isReadOnly: true,
      execute: (input) => {
        const problem = problemOf(input);
        if (problem) {
          this.#failures++;
          return { content: `This does not match the schema: ${problem}. Correct it, and call again.`, isError: true };
        }
        this.value = input;
        return 'The answer was accepted.';
      },
    });
    this.tool = { ...tool, jsonSchema: schema };
  }

  get hasFailed(): boolean {
    return !this.value && this.#failures >= MAX_ATTEMPTS;
  }

  reset(): void {
    this.value = undefined;
    this.#failures = 0;
  }

  /** For a model that tries to end its turn. Undefined if it may. */
  remind(): string | undefined {
    if (this.value) return undefined;
    this.#failures++;
    return `Give your final answer by calling ${NAME}.`;
  }
}
