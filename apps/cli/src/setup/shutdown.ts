const SIGNAL_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const;
/** How long work in progress gets to stop and store its results. */
const GRACE_MS = 6000;

const controller = new AbortController();
const cleanUps: (() => unknown)[] = [];
let exiting: Promise<never> | undefined;

/** Fires when the program begins to exit. */
export const shutdownSignal: AbortSignal = controller.signal;

/** Clean-ups run last to first, on every exit except a kill. */
export function onShutdown(cleanUp: () => unknown): void {
  cleanUps.push(cleanUp);
}

/** The first call decides the exit code. */
export function exit(code: number): Promise<never> {
  exiting ??= (async () => {
    setTimeout(() => process.exit(code), GRACE_MS);
    controller.abort();
    for (const cleanUp of cleanUps.toReversed()) await Promise.try(cleanUp).catch(() => {});
    return process.exit(code);
  })();
  return exiting;
}

/** Runs `work` so that an exit waits for it. It should stop on `shutdownSignal`. */
export function finishBeforeExit<Result>(work: Promise<Result>): Promise<Result> {
  onShutdown(() => work);
  return work;
}

export function handleSignals(): void {
  for (const [signal, code] of Object.entries(SIGNAL_CODES)) {
    // A second signal exits immediately, except SIGHUP, which a closing terminal sends several times.
    process.on(signal, () => (exiting && signal !== 'SIGHUP' ? process.exit(code) : exit(code)));
  }
}
