import type { Progress } from '@helve/core';
import type { CommandOutput } from './command-output.ts';

const INTERVAL_MS = 100;

/** Yields the last lines of the output whenever they change, until `ended` resolves or `isOver` returns true. */
export async function* progressOf(
  getOutput: () => CommandOutput,
  ended: Promise<unknown>,
  isOver: () => boolean = () => false,
): AsyncGenerator<Progress, void> {
  let hasEnded = false;
  let wake = (): void => {};
  void ended.then(() => {
    hasEnded = true;
    wake();
  });
  for (let shown = 0; !hasEnded && !isOver(); ) {
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, INTERVAL_MS);
      wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
    const current = getOutput();
    if (hasEnded || current.size === shown) continue;
    shown = current.size;
    yield { output: current.lastLines };
  }
}
