const SLICE_MS = 30;

/**
 * Synchronous file calls are several times faster than asynchronous ones. Awaiting the returned function between them
 * yields to the event loop regularly, so that the screen and signal handlers stay responsive.
 */
export function createPacer(): () => Promise<void> | undefined {
  let due = performance.now() + SLICE_MS;
  return () => {
    if (performance.now() < due) return undefined;
    return new Promise((resolve) => {
      setImmediate(() => {
        due = performance.now() + SLICE_MS;
        resolve();
      });
    });
  };
}
