/** Runs work in the order given. Neighbours that can share a turn overlap; all other work runs alone. */
export class Turns {
  /** Settles when all the work so far has ended. */
  #all: Promise<unknown> = Promise.resolve();
  /** Settles when the last work that runs alone has ended. */
  #exclusive: Promise<unknown> = Promise.resolve();

  take<Result>(shared: boolean, work: () => Promise<Result>): Promise<Result> {
    const result = (shared ? this.#exclusive : this.#all).then(work);
    const ended = result.then(ignore, ignore);
    this.#all = shared ? this.#all.then(() => ended) : ended;
    if (!shared) this.#exclusive = ended;
    return result;
  }
}

function ignore(): void {}
