import { EventEmitter, on } from 'node:events';
import type { Progress, ToolResult } from '@helve/core';
import type { Runtime, ToolCall } from '@helve/runtime';
import type { ServerContext } from '@modelcontextprotocol/server';
import { type Form, type FormReply, userBehind } from './forms.ts';

export type Request = ServerContext['mcpReq'];
export type Runner = Pick<Runtime, 'tools' | 'run'>;

export interface Pause {
  form: Form;
  /** Equal for two pauses only if they ask about exactly the same thing. */
  key: string;
  /** Lets the call go on. A rejection denies it. */
  resume(reply: FormReply | Promise<FormReply>): void;
}

interface Order {
  runtime: Runner;
  call: ToolCall;
  canAsk: boolean;
  /** What the user answered in earlier tries of this call, by key. */
  replies?: ReadonlyMap<string, FormReply>;
}

/** One call in the pipeline. It can span several requests: the 2026 protocol ends a request to ask something. */
export class ServedCall {
  readonly #order: Order;
  readonly #steps = new EventEmitter();
  readonly #queue = on(this.#steps, 'step');
  readonly #abort = new AbortController();
  #request?: Request;
  #reports = 0;
  #hasStarted = false;

  constructor(order: Order) {
    this.#order = order;
    const result = order.runtime.run(order.call, {
      ...(order.canAsk && userBehind((form, key) => this.#show(form, key))),
      signal: this.#abort.signal,
      onProgress: (progress) => this.#report(progress),
      onStart: () => {
        this.#hasStarted = true;
      },
    });
    void result.then((step) => this.#steps.emit('step', step));
  }

  /** Runs on behalf of this request, until the call ends or needs the user. */
  async advance(request: Request): Promise<ToolResult | Pause> {
    const { signal } = request;
    if (signal.aborted) this.cancel();
    signal.addEventListener('abort', this.cancel);
    this.#request = request;
    const { value } = await this.#queue.next();
    this.#request = undefined;
    signal.removeEventListener('abort', this.cancel);
    return value?.[0];
  }

  /**
   * Leaves the call for a request that may never come, and gives the way to take it up. A call that has done nothing
   * yet gives up its turn and is tried afresh, so a form that the user walks away from holds up no other call.
   */
  suspend({ key, resume }: Pause): (reply: FormReply) => ServedCall {
    if (!this.#hasStarted) this.cancel();
    return (reply) => {
      if (!this.#hasStarted)
        return new ServedCall({ ...this.#order, replies: new Map(this.#order.replies).set(key, reply) });
      resume(reply);
      return this;
    };
  }

  readonly cancel = (): void => this.#abort.abort();

  async #show(form: Form, key: string): Promise<FormReply> {
    const earlier = this.#hasStarted ? undefined : this.#order.replies?.get(key);
    return earlier ?? new Promise((resume) => this.#steps.emit('step', { form, key, resume }));
  }

  #report({ message, output }: Progress): void {
    const progressToken = this.#request?._meta?.progressToken;
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++this.#reports, message: [message, output].filter(Boolean).join('\n') };
    // A client that has gone away cancels the call by itself.
    this.#request?.notify({ method: 'notifications/progress', params }).catch(() => {});
  }
}
