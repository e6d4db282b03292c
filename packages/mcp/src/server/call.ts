import { EventEmitter, on } from 'node:events';
import type { Progress, ToolResult } from '@helve/core';
import type { Runtime, ToolCall } from '@helve/runtime';
import type { ServerContext } from '@modelcontextprotocol/server';
import { type Form, type FormReply, userFromForms } from './forms.ts';

export type McpRequest = ServerContext['mcpReq'];
export type Runner = Pick<Runtime, 'tools' | 'run'>;

export interface PendingForm {
  form: Form;
  /** Two forms have the same key only if they ask about exactly the same thing. */
  key: string;
  /** Continues the call. A rejected promise denies it. */
  resume(reply: FormReply | Promise<FormReply>): void;
}

interface ServedCallOptions {
  runtime: Runner;
  call: ToolCall;
  canAsk: boolean;
  /** The user's replies from earlier attempts at this call, by key. */
  replies?: ReadonlyMap<string, FormReply>;
}

/**
 * One tool call. It can span several requests, because in the 2026 protocol the server asks a question by ending the
 * request.
 */
export class ServedCall {
  readonly #options: ServedCallOptions;
  readonly #steps = new EventEmitter();
  readonly #queue = on(this.#steps, 'step');
  readonly #abort = new AbortController();
  #request?: McpRequest;
  #reports = 0;
  #hasStarted = false;

  constructor(options: ServedCallOptions) {
    this.#options = options;
    const result = options.runtime.run(options.call, {
      ...(options.canAsk && userFromForms((form, key) => this.#show(form, key))),
      signal: this.#abort.signal,
      onProgress: (progress) => this.#report(progress),
      onStart: () => {
        this.#hasStarted = true;
      },
    });
    void result.then((step) => this.#steps.emit('step', step));
  }

  /** Runs the call for this request, until it finishes or needs a reply from the user. */
  async advance(request: McpRequest): Promise<ToolResult | PendingForm> {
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
   * Suspends the call until the client sends a reply, which it may never do, and returns the function that resumes it.
   * A call that has not started is cancelled now and retried later, so that an abandoned form does not block other
   * calls.
   */
  suspend({ key, resume }: PendingForm): (reply: FormReply) => ServedCall {
    if (!this.#hasStarted) this.cancel();
    return (reply) => {
      if (!this.#hasStarted)
        return new ServedCall({ ...this.#options, replies: new Map(this.#options.replies).set(key, reply) });
      resume(reply);
      return this;
    };
  }

  readonly cancel = (): void => this.#abort.abort();

  async #show(form: Form, key: string): Promise<FormReply> {
    const earlier = this.#hasStarted ? undefined : this.#options.replies?.get(key);
    return earlier ?? new Promise((resume) => this.#steps.emit('step', { form, key, resume }));
  }

  #report({ message, output }: Progress): void {
    const progressToken = this.#request?._meta?.progressToken;
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++this.#reports, message: [message, output].filter(Boolean).join('\n') };
    // Errors are ignored, because the call is cancelled anyway if the client has disconnected.
    this.#request?.notify({ method: 'notifications/progress', params }).catch(() => {});
  }
}
