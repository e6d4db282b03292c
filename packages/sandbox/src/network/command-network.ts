import type { Destination, NetworkGate } from '@helve/core/guard';

const MAX_REPORTED_HOSTS = 10;

/** One command's use of the proxy: what the user answered for it, how long that took, and what it was refused. */
export class CommandNetwork {
  /** The id of the background job that runs the command, if one does. */
  job?: string;
  /** The proxy has connected it to a server on the machine's loopback. */
  hasReachedMachine = false;
  readonly #gate: NetworkGate;
  readonly #ended = new AbortController();
  /** The reason for a refusal, or undefined for an approval, for each pattern that the user was asked about. */
  readonly #answers = new Map<string, Promise<string | undefined>>();
  readonly #unanswered = new Set<Destination>();
  readonly #refusals = new Set<string>();
  readonly #notices = new Set<string>();
  #waitingSince = 0;
  #waitedMs = 0;

  constructor(gate: NetworkGate) {
    this.#gate = gate;
  }

  /** It aborts when the command has ended, which withdraws its questions. */
  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  /** How long the command has waited for the user so far. */
  get waitedMs(): number {
    return this.#waitedMs + (this.#unanswered.size > 0 ? performance.now() - this.#waitingSince : 0);
  }

  /** Resolves with the reason if the connection is refused. Connections to the same host share one question. */
  async authorize(destination: Destination): Promise<string | undefined> {
    const verdict = this.#gate.judge(destination);
    if (verdict.decision !== 'ask') return verdict.decision === 'deny' ? verdict.reason : undefined;
    const { pattern } = verdict;
    if (this.signal.aborted) return 'its command has ended, so the user is not asked (run it as a background job)';
    if (!this.#answers.has(pattern)) this.#answers.set(pattern, this.#ask(destination, pattern));
    return this.#answers.get(pattern);
  }

  /** Checks an address that an authorized destination resolved to. */
  addressProblem(destination: Destination, address: string): string | undefined {
    const verdict = this.#gate.judge(destination);
    const approved = verdict.decision === 'ask' ? verdict.pattern : undefined;
    return this.#gate.addressProblem({ host: address, port: destination.port }, approved);
  }

  reportRefusal({ host, port }: Destination, reason: string): string {
    return addTo(this.#refusals, `The sandbox refused a connection to ${host}:${port}: ${reason.replace(/\.$/, '')}.`);
  }

  reportFailure({ host, port }: Destination, cause: string): string {
    return this.notify(`${host}:${port} is allowed, but could not be reached from this machine (${cause}).`);
  }

  notify(text: string): string {
    return addTo(this.#notices, text);
  }

  /** Returns the refusals since the last call. */
  takeRefusals(): string[] {
    return take(this.#refusals);
  }

  takeNotices(): string[] {
    return take(this.#notices);
  }

  end(): void {
    for (const destination of this.#unanswered)
      this.reportRefusal(destination, 'the command ended before the user answered');
    this.#ended.abort();
  }

  async #ask(destination: Destination, pattern: string): Promise<string | undefined> {
    if (this.#unanswered.size === 0) this.#waitingSince = performance.now();
    this.#unanswered.add(destination);
    try {
      return await this.#gate.ask(destination, { pattern, job: this.job, signal: this.signal });
    } finally {
      this.#unanswered.delete(destination);
      if (this.#unanswered.size === 0) this.#waitedMs += performance.now() - this.#waitingSince;
    }
  }
}

function addTo(messages: Set<string>, text: string): string {
  messages.add(messages.size < MAX_REPORTED_HOSTS || messages.has(text) ? text : 'There were more like these.');
  return text;
}

function take(messages: Set<string>): string[] {
  const taken = [...messages];
  messages.clear();
  return taken;
}
