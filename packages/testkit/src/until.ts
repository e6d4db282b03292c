import { setTimeout as sleep } from 'node:timers/promises';

const TIMEOUT_MS = 20_000;
const POLL_INTERVAL_MS = 10;

/** Polls until `condition` is true, for work done by another process. Throws after 20 seconds. */
export async function until(condition: () => unknown): Promise<void> {
  for (const deadline = performance.now() + TIMEOUT_MS; !(await condition()); await sleep(POLL_INTERVAL_MS)) {
    if (performance.now() > deadline) throw new Error(`Timed out waiting for: ${condition}`);
  }
}
