/** The signals to send before SIGKILL, in order, each with the milliseconds that processes get to exit after it. */
export type GracePeriods = readonly (readonly [signal: 'SIGINT' | 'SIGTERM', ms: number])[];

/**
 * SIGINT comes first, as it does at a terminal, because some programs clean up only after that signal. For example,
 * lint-staged then restores the changes that it had stashed.
 */
export const COMMAND_GRACE_PERIODS: GracePeriods = [
  ['SIGINT', 1500],
  ['SIGTERM', 500],
];

/**
 * A POSIX shell script that sends each signal, and waits until the processes exit or the grace period ends. `send`
 * returns the command that sends one signal, such as `TERM` or `0`. That command must fail if no process is left.
 */
export function gracePeriodScript(periods: GracePeriods, send: (signal: string) => string): string {
  const steps = periods.map(([signal, ms]) => {
    const wait = `while [ $((tenths -= 1)) -ge 0 ]; do sleep 0.1; ${send('0')} || break; done`;
    return `tenths=${Math.ceil(ms / 100)}; ${send(signal.replace('SIG', ''))} && ${wait}`;
  });
  return steps.join('; ');
}
