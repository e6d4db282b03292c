import type * as acp from '@agentclientprotocol/sdk';
import { safeText } from '@helve/ui';
import { fenced } from './content.ts';

export interface Option<Value> {
  name: string;
  kind: acp.PermissionOptionKind;
  value: Value;
}

export type CallDescription = Omit<acp.ToolCall, 'toolCallId'>;

/** The editor, as one session talks to it. */
export class Editor {
  readonly #client: acp.AgentContext;
  readonly #sessionId: string;
  readonly #capabilities: acp.ClientCapabilities;
  /** The last state that was published, by the type of update. */
  readonly #published = new Map<string, string>();

  constructor(client: acp.AgentContext, sessionId: string, capabilities: acp.ClientCapabilities) {
    this.#client = client;
    this.#sessionId = sessionId;
    this.#capabilities = capabilities;
  }

  get hasForms(): boolean {
    return !!this.#capabilities.elicitation?.form;
  }

  /** Updates arrive in order. Sending fails only if the connection has closed, and that ends the session anyway. */
  update(update: acp.SessionUpdate): void {
    this.#client.notify('session/update', { sessionId: this.#sessionId, update }).catch(() => {});
  }

  /** Sends a piece of the session's state, unless the editor already has it. */
  publish(update: acp.SessionUpdate): void {
    const state = JSON.stringify(update);
    if (this.#published.get(update.sessionUpdate) !== state) this.update(update);
    this.#published.set(update.sessionUpdate, state);
  }

  say(markdown: string): void {
    this.update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: markdown } });
  }

  /** Shows plain text from Helve in the conversation, set apart from what the model says. */
  report(text: string): void {
    this.say(`\n\n${fenced(text)}\n\n`);
  }

  notice(text: string): void {
    const [title = '', ...rest] = safeText(text).split('\n');
    const description = rest.join('\n') || undefined;
    if (!this.#capabilities.session?.notices) this.report(`Helve: ${text}`);
    else this.update({ sessionUpdate: 'notice', severity: 'warning', title, description });
  }

  /** Asks about a call. It returns undefined if the request is cancelled, and throws if the editor fails or has gone. */
  async chooseFor<Value>(
    toolCall: acp.ToolCallUpdate,
    options: Option<Value>[],
    signal: AbortSignal,
  ): Promise<Option<Value> | undefined> {
    const idOf = (index: number): string => `${options[index]?.kind}-${index}`;
    const offered = options.map(({ name, kind }, index) => ({ optionId: idOf(index), name: safeText(name), kind }));
    const params = { sessionId: this.#sessionId, toolCall, options: offered };
    const response = await unlessAborted<acp.RequestPermissionResponse>(signal, () =>
      this.#client.request('session/request_permission', params, { cancellationSignal: signal }),
    );
    const outcome = response?.outcome;
    return options.find((_, index) => outcome?.outcome === 'selected' && outcome.optionId === idOf(index));
  }

  /** As `chooseFor`, for a question that gets an entry of its own, because the protocol can ask only about a call. */
  async choose<Value>(
    description: CallDescription,
    options: Option<Value>[],
    signal: AbortSignal,
  ): Promise<Option<Value> | undefined> {
    const toolCallId = crypto.randomUUID();
    const toolCall: acp.ToolCall = { kind: 'other', ...description, toolCallId, status: 'pending' };
    this.update({ sessionUpdate: 'tool_call', ...toolCall });
    let chosen: Option<Value> | undefined;
    try {
      chosen = await this.chooseFor(toolCall, options, signal);
      return chosen;
    } finally {
      const status = chosen?.kind.startsWith('allow') ? 'completed' : 'failed';
      this.update({ sessionUpdate: 'tool_call_update', toolCallId, status });
    }
  }

  /** Returns the values of the form's fields, or undefined if the user declines. It needs `hasForms`. */
  async fillForm(
    message: string,
    properties: Record<string, acp.ElicitationPropertySchema>,
    signal: AbortSignal,
  ): Promise<Record<string, unknown> | undefined> {
    const requestedSchema = { type: 'object' as const, properties };
    const params = { sessionId: this.#sessionId, mode: 'form' as const, message, requestedSchema };
    const response = await unlessAborted<acp.CreateElicitationResponse>(signal, () =>
      this.#client.request('elicitation/create', params, { cancellationSignal: signal }),
    );
    return response?.action === 'accept' ? Object(response.content) : undefined;
  }
}

/** An editor should answer a request that was cancelled, but the turn must end even if it does not. */
async function unlessAborted<Response>(
  signal: AbortSignal,
  request: () => Promise<Response>,
): Promise<Response | undefined> {
  if (signal.aborted) return undefined;
  const { promise: aborted, resolve } = Promise.withResolvers<undefined>();
  const onAbort = (): void => resolve(undefined);
  signal.addEventListener('abort', onAbort);
  return Promise.race([aborted, request()]).finally(() => signal.removeEventListener('abort', onAbort));
}
