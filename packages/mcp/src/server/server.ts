import type { Tool, ToolResult } from '@helve/core';
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type Implementation,
  inputRequired,
  inputResponse,
  type Tool as Listing,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from '@modelcontextprotocol/server';
import { type Pause, type Request, type Runner, ServedCall } from './call.ts';
import type { FormReply } from './forms.ts';

/** How long a form may stay unanswered. */
const PATIENCE_MS = 600_000;

/** The low-level server, since the pipeline parses input and words its own errors. */
export function createServer(runtime: Runner, identity: Implementation, era: 'legacy' | 'modern'): Server {
  const server = new Server(identity, { capabilities: { tools: {} } });
  const paused = new Map<string, { call: ServedCall; takeUp(reply: FormReply): ServedCall; expiry: NodeJS.Timeout }>();

  function park(call: ServedCall, pause: Pause): string {
    const ticket = crypto.randomUUID();
    const giveUp = (): void => {
      paused.delete(ticket);
      call.cancel();
    };
    paused.set(ticket, { call, takeUp: call.suspend(pause), expiry: setTimeout(giveUp, PATIENCE_MS).unref() });
    return ticket;
  }

  function unpark(ticket: string, request: Request): ServedCall {
    const entry = paused.get(ticket);
    if (!entry) throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'That question has expired. Call again.');
    paused.delete(ticket);
    clearTimeout(entry.expiry);
    const reply = inputResponse(request.inputResponses, 'form');
    return entry.takeUp(reply.kind === 'elicit' ? reply : { action: 'cancel' });
  }

  server.setRequestHandler('tools/list', () => ({ tools: runtime.tools.map(toListing) }));
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq: request }) => {
    const ticket = request.requestState<string>();
    const envelope: { [CLIENT_CAPABILITIES_META_KEY]?: ClientCapabilities } = request.envelope ?? {};
    const capabilities = envelope[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities();
    const call = ticket
      ? unpark(ticket, request)
      : new ServedCall({
          runtime,
          call: { name: params.name, input: params.arguments },
          canAsk: showsForms(capabilities),
        });
    for (;;) {
      const step = await call.advance(request);
      if (!('form' in step)) return toCallResult(step);
      if (era === 'modern') {
        return inputRequired({
          inputRequests: { form: inputRequired.elicit(step.form) },
          requestState: park(call, step),
        });
      }
      step.resume(request.elicitInput(step.form, { signal: request.signal, timeout: PATIENCE_MS }));
    }
  });
  server.onclose = () => {
    for (const { call } of paused.values()) call.cancel();
  };
  return server;
}

/** An empty `elicitation` is how clients older than URL mode say so. */
const showsForms = ({ elicitation }: ClientCapabilities = {}): boolean =>
  elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);

const toListing = ({ name, description, jsonSchema, isAlwaysReadOnly }: Tool): Listing => ({
  name,
  description,
  inputSchema: jsonSchema,
  annotations: { title: name, readOnlyHint: isAlwaysReadOnly, destructiveHint: !isAlwaysReadOnly },
});

/** `data` stays behind: some clients show the model a structured result in place of the text that was written for it. */
function toCallResult({ content, isError }: ToolResult): CallToolResult {
  if (typeof content === 'string') return { content: [{ type: 'text', text: content }], isError };
  return {
    content: content.map((part) =>
      part.type === 'text' ? part : { type: 'image', mimeType: part.mediaType, data: part.base64 },
    ),
    isError,
  };
}
