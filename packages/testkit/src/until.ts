import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 20_000;
const PAUSE_MS = 10;

/** Waits for something that another process does. Throws, quoting the condition, if it takes 20 seconds. */
export async function until(condition: () => unknown): Promise<void> {
  for (const deadline = performance.now() + PATIENCE_MS; !(await condition()); await sleep(PAUSE_MS)) {
    if (performance.now() > deadline) throw new Error(`Never happened: ${condition}`);
  }
}
