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
import { type McpRequest, type PendingForm, type Runner, ServedCall } from './call.ts';
import type { FormReply } from './forms.ts';

/** How long a form may stay unanswered. */
const FORM_TIMEOUT_MS = 600_000;

/** Uses the SDK's low-level server, because the pipeline validates input and writes its own error messages. */
export function createServer(runtime: Runner, identity: Implementation, era: 'legacy' | 'modern'): Server {
  const server = new Server(identity, { capabilities: { tools: {} } });
  const paused = new Map<string, { call: ServedCall; resume(reply: FormReply): ServedCall; expiry: NodeJS.Timeout }>();

  function suspendCall(call: ServedCall, pause: PendingForm): string {
    const stateId = crypto.randomUUID();
    const expire = (): void => {
      paused.delete(stateId);
      call.cancel();
    };
    paused.set(stateId, { call, resume: call.suspend(pause), expiry: setTimeout(expire, FORM_TIMEOUT_MS).unref() });
    return stateId;
  }

  function resumeCall(stateId: string, request: McpRequest): ServedCall {
    const entry = paused.get(stateId);
    if (!entry) throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'That question has expired. Call again.');
    paused.delete(stateId);
    clearTimeout(entry.expiry);
    const reply = inputResponse(request.inputResponses, 'form');
    return entry.resume(reply.kind === 'elicit' ? reply : { action: 'cancel' });
  }

  server.setRequestHandler('tools/list', () => ({ tools: runtime.tools.map(toListing) }));
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq: request }) => {
    const stateId = request.requestState<string>();
    const envelope: { [CLIENT_CAPABILITIES_META_KEY]?: ClientCapabilities } = request.envelope ?? {};
    const capabilities = envelope[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities();
    const call = stateId
      ? resumeCall(stateId, request)
      : new ServedCall({
          runtime,
          call: { name: params.name, input: params.arguments },
          canAsk: supportsForms(capabilities),
        });
    for (;;) {
      const step = await call.advance(request);
      if (!('form' in step)) return toCallResult(step);
      if (era === 'modern') {
        return inputRequired({
          inputRequests: { form: inputRequired.elicit(step.form) },
          requestState: suspendCall(call, step),
        });
      }
      step.resume(request.elicitInput(step.form, { signal: request.signal, timeout: FORM_TIMEOUT_MS }));
    }
  });
  server.onclose = () => {
    for (const { call } of paused.values()) call.cancel();
  };
  return server;
}

/** Clients that predate URL mode declare support for forms with an empty `elicitation` object. */
const supportsForms = ({ elicitation }: ClientCapabilities = {}): boolean =>
  elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);

const toListing = ({ name, description, jsonSchema, isAlwaysReadOnly }: Tool): Listing => ({
  name,
  description,
  inputSchema: jsonSchema,
  annotations: { title: name, readOnlyHint: isAlwaysReadOnly, destructiveHint: !isAlwaysReadOnly },
});

/** `data` is not sent, because some clients would show it to the model instead of the text that was written for it. */
function toCallResult({ content, isError }: ToolResult): CallToolResult {
  if (typeof content === 'string') return { content: [{ type: 'text', text: content }], isError };
  return {
    content: content.map((part) =>
      part.type === 'text' ? part : { type: 'image', mimeType: part.mediaType, data: part.base64 },
    ),
    isError,
  };
}
