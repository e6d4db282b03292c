import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { type GracePeriods, gracePeriodScript } from './grace-periods.ts';
import { hasExited, isolatedBash, spawnHelper, stopHelper, unrefHelper } from './helper-process.ts';
import { listMarkedScript } from './process-mark.ts';

interface WatchdogOptions {
  /** Every process whose mark starts with this is ended. */
  mark: string;
  gracePeriods: GracePeriods;
  /** The path of bash, if `before` or `after` needs it. Otherwise /bin/sh is used. */
  bash?: string;
  /** Shell commands to run before the first signal and after the last one. They get `args` as `$1`, `$2` and so on. */
  before?: string;
  after?: string;
  args?: string[];
}

/**
 * A small shell process that ends a set of processes when this one dies. It waits for its standard input to close,
 * which happens even after SIGKILL, so it needs no signal handler here. It does not keep the event loop alive.
 */
export class Watchdog {
  readonly #child: ChildProcess;

  constructor({ mark, gracePeriods, bash, before = '', after = '', args = [] }: WatchdogOptions) {
    const script = `
      trap '' HUP INT TERM
      while read -r line; do groups=$line; done
      ${before}
      send() {
        result=1
        for target in $groups $(${listMarkedScript(mark)}); do kill -s "$1" -- "$target" && result=0; done
        return $result
      }
      ${gracePeriodScript(gracePeriods, (signal) => `send ${signal}`)}
      send KILL && send KILL
      ${after}`;
    const shell = bash ? isolatedBash(bash, script) : ['/bin/sh', '-c', script];
    this.#child = spawnHelper([...shell, 'helve-watchdog', ...args], {}, ['pipe', 'ignore', 'ignore']);
    unrefHelper(this.#child);
  }

  /** Sets the process groups to end along with the marked processes. It replaces the previous list. */
  setGroups(groups: readonly number[]): void {
    this.#child.stdin?.write(`${groups.map((group) => -group).join(' ')}\n`);
  }

  /** Ends the processes now, and resolves when the watchdog has finished. */
  async trigger(): Promise<void> {
    if (hasExited(this.#child)) return;
    this.#child.ref();
    this.#child.stdin?.end();
    await once(this.#child, 'exit');
  }

  /** Stops the watchdog without ending any other process. */
  cancel(): Promise<void> {
    return stopHelper(this.#child, () => this.#child.kill('SIGKILL'));
  }
}
