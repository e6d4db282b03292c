/** Runs tasks in the order given. Adjacent concurrent tasks overlap, and every other task runs alone. */
export class CallQueue {
  /** Settles when all the tasks so far have ended. */
  #all: Promise<unknown> = Promise.resolve();
  /** Settles when the last task that runs alone has ended. */
  #exclusive: Promise<unknown> = Promise.resolve();

  enqueue<Result>(task: () => Promise<Result>, { isConcurrent = false } = {}): Promise<Result> {
    const result = (isConcurrent ? this.#exclusive : this.#all).then(task);
    const ended = result.then(ignore, ignore);
    this.#all = isConcurrent ? this.#all.then(() => ended) : ended;
    if (!isConcurrent) this.#exclusive = ended;
    return result;
  }
}

function ignore(): void {}
