const SLICE_MS = 30;

/** Synchronous calls are several times quicker. Awaiting this between them keeps the screen and signals alive. */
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
