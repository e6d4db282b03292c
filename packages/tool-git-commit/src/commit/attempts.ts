import type { ToolContext } from '@helve/core';
import type { Repository } from '../git/repository.ts';

interface History {
  made: Set<string>;
  hasFailed: boolean;
}

/** Remembers how the commits of each conversation ended, by repository. After a failed one, models often amend as if it existed. */
export class Attempts {
  readonly #histories = new Map<string, History>();

  /** A new commit counts as failed until `succeeded` is called, because it can be refused at any later step. */
  started(repository: Repository, context: ToolContext): void {
    this.#historyOf(repository, context).hasFailed = true;
  }

  succeeded(hash: string, repository: Repository, context: ToolContext): void {
    const history = this.#historyOf(repository, context);
    history.made.add(hash);
    history.hasFailed = false;
  }

  /** Whether the last commit failed, and HEAD is a commit that this tool did not make. */
  isAmendSuspect(repository: Repository, context: ToolContext): boolean {
    const { made, hasFailed } = this.#historyOf(repository, context);
    return hasFailed && !made.has(repository.head.commit?.hash ?? '');
  }

  /** One tool can serve several runtimes, and each has a temporary folder of its own. */
  #historyOf({ gitDir }: Repository, { tempDir, changes }: ToolContext): History {
    const key = [tempDir, changes.conversation, gitDir].join('\0');
    const history = this.#histories.get(key) ?? { made: new Set(), hasFailed: false };
    this.#histories.set(key, history);
    return history;
  }
}
