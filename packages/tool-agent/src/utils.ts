import { firstChars, type InputJsonSchema } from '@helve/core';
import { MAX_DESCRIPTION_LENGTH, UNLISTED_FIELDS } from './constants.ts';
import type { SubagentType } from './types.ts';

export function findType<Type extends SubagentType>(types: readonly Type[], name = ''): Type | undefined {
  const wanted = name.trim().toLowerCase();
  return wanted ? types.find((type) => type.name.toLowerCase() === wanted) : types[0];
}

export const listTypes = (types: readonly SubagentType[]): string =>
  types
    .map(
      ({ name, description }) => `- ${name}: ${firstChars(description.replace(/\s+/g, ' '), MAX_DESCRIPTION_LENGTH)}`,
    )
    .join('\n');

export function withoutUnlistedFields(schema: InputJsonSchema): InputJsonSchema {
  const fields = Object.entries(schema.properties ?? {}).filter(([name]) => !UNLISTED_FIELDS.includes(name));
  return { ...schema, properties: Object.fromEntries(fields) };
}

/** Runs a limited number of tasks at a time, and the others in the order in which they came. */
export class Semaphore {
  readonly #waiting: (() => void)[] = [];
  #free: number;

  constructor(size: number) {
    this.#free = size;
  }

  get isFull(): boolean {
    return this.#free === 0;
  }

  async run<Result>(task: () => Promise<Result>): Promise<Result> {
    if (this.isFull) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    else this.#free--;
    try {
      return await task();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free++;
    }
  }
}
