import type { ToolResult } from '@helve/core';
import { UserError } from './errors.ts';
import type { RequestedCall } from './reply.ts';

const WARN_AT_REPEATS = 3;
const STOP_AT_REPEATS = 6;
/** The longest sequence of steps whose repetition is noticed. */
const MAX_CYCLE_LENGTH = 5;
/** A step that succeeds after this long is waiting for something, such as a quiet build, and may be repeated. */
const WAITING_MS = 10_000;

/** One reply's calls, with their results in the same order. */
export interface Step {
  calls: readonly RequestedCall[];
  results: readonly ToolResult[];
  durationMs: number;
}

/** Notices a model that keeps making the same calls and getting the same results within one turn. */
export class RepetitionDetector {
  /** Hashes of the latest steps, the newest first. */
  #recent: bigint[] = [];

  /** Returns a warning for the model if it has begun to repeat itself. Throws if it continues after the warning. */
  add({ calls, results, durationMs }: Step): string | undefined {
    if (durationMs >= WAITING_MS && !results.some(({ isError }) => isError)) {
      this.#recent = [];
      return undefined;
    }
    const step = calls.map(({ name, input }, index) => [name, withoutDescription(input), results[index]?.content]);
    this.#recent = [Bun.hash.wyhash(JSON.stringify(step)), ...this.#recent].slice(
      0,
      MAX_CYCLE_LENGTH * STOP_AT_REPEATS,
    );

    const repeats = Math.max(...Array.from({ length: MAX_CYCLE_LENGTH }, (_, index) => this.#repeatsOf(index + 1)));
    if (repeats >= STOP_AT_REPEATS) {
      const names = [...new Set(calls.map(({ name }) => name))].join(', ');
      throw new UserError(
        `Stopped, because the model is in a loop: it made the same calls (last ${names}) ${STOP_AT_REPEATS} times and got the same results. Tell it what to try instead, or use another model.`,
      );
    }
    return repeats === WARN_AT_REPEATS
      ? `You have made the same calls ${repeats} times and got the same results. Try something different, or tell the user what is in the way. If you keep repeating them, the turn is stopped.`
      : undefined;
  }

  /** How many times in a row the last `length` steps have occurred. */
  #repeatsOf(length: number): number {
    const firstDifferent = this.#recent.findIndex((hash, index) => hash !== this.#recent[index % length]);
    return (firstDifferent < 0 ? this.#recent.length : firstDifferent) / length;
  }
}

/** A model often rewords the description of a call that it repeats. */
const withoutDescription = (input: unknown): unknown => ({ ...Object(input), description: undefined });
