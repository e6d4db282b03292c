import type { ChildProcess } from 'node:child_process';
import type { HostEnvironment } from '@helve/sandbox';
import { askScript, endHelper, listScript, plainBash, spawnHelper, unref } from '@helve/system';

/**
 * Cleans up if the agent dies without closing the host. Its input closes then, even after SIGKILL. It first opens the
 * commands' pipes, so that one which prints as it cleans up does not die of SIGPIPE.
 */
export class Watchdog {
  readonly #child: ChildProcess;

  constructor(bash: string, markPrefix: string, host: HostEnvironment) {
    const script = `
      trap '' HUP INT TERM
      while read -r line; do groups=$line; done
      fd=10; for pipe in "$1"/pipes/*; do eval "exec $((fd++))<>\\"\\$pipe\\""; done
      signal() { kill -s "$1" -- $groups $(${listScript(markPrefix)}); }
      ${askScript((name) => `signal ${name}`)}
      signal KILL && signal KILL
      chmod -R u+rwx "$1"; rm -rf "$1"`;
    const argv = [...plainBash(bash, script), 'helve-watchdog', host.scratch.root];
    this.#child = spawnHelper(argv, host.env, ['pipe', 'ignore', 'ignore']);
    unref(this.#child);
  }

  /** Names the process groups to end, beside what carries the mark. */
  watch(groups: readonly number[]): void {
    this.#child.stdin?.write(`${groups.map((group) => -group).join(' ')}\n`);
  }

  dismiss(): Promise<void> {
    return endHelper(this.#child, () => this.#child.kill('SIGKILL'));
  }
}
