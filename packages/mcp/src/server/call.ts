import { EventEmitter, on } from 'node:events';
import type { Progress, ToolResult } from '@helve/core';
import type { Runtime, ToolCall } from '@helve/runtime';
import type { ServerContext } from '@modelcontextprotocol/server';
import { type Form, type FormReply, userBehind } from './forms.ts';

export type Request = ServerContext['mcpReq'];
export type Runner = Pick<Runtime, 'tools' | 'run'>;

export interface Pause {
  form: Form;
  /** Lets the call go on. A rejection denies it. */
  resume(reply: FormReply | Promise<FormReply>): void;
}

/** One call in the pipeline. It can span several requests: the 2026 protocol ends a request to ask something. */
export class ServedCall {
  readonly #steps = new EventEmitter();
  readonly #queue = on(this.#steps, 'step');
  readonly #abort = new AbortController();
  #request?: Request;
  #reports = 0;

  constructor(runtime: Runner, call: ToolCall, canAsk: boolean) {
    const show = (form: Form): Promise<FormReply> =>
      new Promise((resume) => this.#steps.emit('step', { form, resume }));
    const options = { signal: this.#abort.signal, onProgress: (progress: Progress) => this.#report(progress) };
    void runtime
      .run(call, { ...options, ...(canAsk && userBehind(show)) })
      .then((result) => this.#steps.emit('step', result));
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

  readonly cancel = (): void => this.#abort.abort();

  #report({ message, output }: Progress): void {
    const progressToken = this.#request?._meta?.progressToken;
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++this.#reports, message: [message, output].filter(Boolean).join('\n') };
    // A client that has gone away cancels the call by itself.
    this.#request?.notify({ method: 'notifications/progress', params }).catch(() => {});
  }
}
