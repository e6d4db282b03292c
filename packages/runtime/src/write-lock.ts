interface Holder {
  owner: object;
  users: number;
  granted: Promise<void>;
  grant(): void;
}

export interface LockRequest {
  owner: object;
  granted: Promise<void>;
  isWaiting(): boolean;
  /** Releases the lock, or withdraws the request if it has not been granted yet. */
  release(): void;
}

/**
 * Lets one agent at a time change the workspace, so that a checkpoint holds one agent's changes.
 * Requests with the same owner share the lock, because that owner's queue already orders them.
 */
export class WriteLock {
  /** The first entry holds the lock. */
  readonly #queue: Holder[] = [];

  request(owner: object): LockRequest {
    const holder = this.#queue.find((each) => each.owner === owner) ?? this.#add(owner);
    holder.users++;
    return {
      owner,
      granted: holder.granted,
      isWaiting: () => this.#queue[0] !== holder,
      release: () => {
        if (--holder.users > 0) return;
        this.#queue.splice(this.#queue.indexOf(holder), 1);
        this.#queue[0]?.grant();
      },
    };
  }

  #add(owner: object): Holder {
    let grant = (): void => {};
    const granted = new Promise<void>((resolve) => {
      grant = resolve;
    });
    const holder = { owner, users: 0, granted, grant };
    if (this.#queue.push(holder) === 1) grant();
    return holder;
  }
}
