import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import type { Api, Json } from './apis/api.ts';
import { blocksOf, type ContentBlock, type ModelRequest } from './protocol.ts';

export interface ReplyOptions {
  /** The default is `tool_use` if there is a call, else `end_turn`. */
  stopReason?: string;
  usage?: Record<string, number>;
}

/** Builds a tool call to include in a reply. */
export const toolUse = (name: string, input: unknown): ContentBlock & { id: string } => ({
  type: 'tool_use',
  id: `toolu_${crypto.randomUUID().replaceAll('-', '')}`,
  name,
  input,
});

/** One request, with methods that answer it in full, in pieces, or with an error. */
export class Exchange {
  /** The request in the form of the Messages API, whichever API it came through. */
  readonly request: ModelRequest;
  /** The body as it was sent. */
  readonly raw: Record<string, unknown>;
  readonly headers: IncomingHttpHeaders;
  readonly #response: ServerResponse;
  readonly #encode: ReturnType<Api['encode']>;
  #blocks = 0;
  #hasCall = false;
  #isTextOpen = false;

  constructor(body: Json, response: ServerResponse, api: Api) {
    this.request = api.decode(body, response.req.url?.split('?')[0] ?? '');
    this.raw = body;
    this.headers = response.req.headers;
    this.#encode = api.encode();
    this.#response = response;
  }

  /** The tool results in the request's last message. */
  get results(): { text: string; isError: boolean }[] {
    return blocksOf(this.request.messages.at(-1)?.content)
      .filter(({ type }) => type === 'tool_result')
      .map(({ content, is_error }) => ({
        text: blocksOf(content)
          .map(({ text }) => text ?? '')
          .join('\n'),
        isError: is_error === true,
      }));
  }

  /** Sends these blocks (a string is text) and ends the reply. */
  reply(content: string | (string | ContentBlock)[] = [], { stopReason, usage }: ReplyOptions = {}): void {
    const blocks = [content].flat().map((each) => (typeof each === 'string' ? { type: 'text', text: each } : each));
    const stop_reason = stopReason ?? (this.#hasCall || blocks.some(isCall) ? 'tool_use' : 'end_turn');
    if (!this.request.stream) {
      this.#json(200, { ...this.#envelope(usage), content: blocks, stop_reason });
      return;
    }
    this.#response.cork();
    this.#begin(usage);
    for (const block of blocks) this.send(block);
    this.#closeText();
    this.#event('message_delta', {
      delta: { stop_reason, stop_sequence: null },
      usage: { output_tokens: 10, ...usage },
    });
    this.#event('message_stop');
    this.#response.end();
  }

  /** Streams more text, and leaves the reply open. */
  write(text: string): void {
    this.#begin();
    if (!this.#isTextOpen) this.#start({ type: 'text', text: '' });
    this.#isTextOpen = true;
    this.#delta({ type: 'text_delta', text });
  }

  /** Streams a whole block, and leaves the reply open. Set a call's `json` to send malformed input. */
  send(block: ContentBlock): void {
    this.#begin();
    this.#closeText();
    if (block.type === 'text') {
      this.#start({ type: 'text', text: '' });
      this.#delta({ type: 'text_delta', text: block.text });
    } else if (isCall(block)) {
      this.#hasCall = true;
      this.#start({ type: 'tool_use', id: block.id, name: block.name, input: {} });
      this.#delta({ type: 'input_json_delta', partial_json: block.json ?? JSON.stringify(block.input) });
    } else if (block.type === 'thinking') {
      this.#start({ type: 'thinking', thinking: '', signature: '' });
      this.#delta({ type: 'thinking_delta', thinking: block.thinking });
      this.#delta({ type: 'signature_delta', signature: block.signature });
    } else this.#start(block);
    this.#stop();
  }

  /** Answers with an API error: as a stream event if the reply has begun, and otherwise as the HTTP status. */
  fail(status: number, type: string, message: string, headers?: Record<string, string>): void {
    if (this.#response.headersSent) {
      this.#event('error', { error: { type, message } });
      this.#response.end();
    } else this.#json(status, { type: 'error', error: { type, message } }, headers);
  }

  /** Ends the stream early, without its final event. */
  cut(): void {
    this.#begin();
    this.#response.end();
  }

  #envelope(usage?: ReplyOptions['usage']): object {
    const counts = { input_tokens: 100, output_tokens: 10, ...usage };
    return {
      id: `msg_${crypto.randomUUID()}`,
      type: 'message',
      role: 'assistant',
      model: this.request.model,
      usage: counts,
    };
  }

  #begin(usage?: ReplyOptions['usage']): void {
    if (this.#response.headersSent) return;
    this.#response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    this.#event('message_start', { message: { ...this.#envelope(usage), content: [], stop_reason: null } });
  }

  #start(content_block: ContentBlock): void {
    this.#event('content_block_start', { index: this.#blocks, content_block });
  }

  #delta(delta: ContentBlock): void {
    this.#event('content_block_delta', { index: this.#blocks, delta });
  }

  #stop(): void {
    this.#event('content_block_stop', { index: this.#blocks++ });
  }

  #closeText(): void {
    if (this.#isTextOpen) this.#stop();
    this.#isTextOpen = false;
  }

  #event(type: string, fields: object = {}): void {
    for (const data of this.#encode({ type, ...fields })) {
      if (typeof data === 'string') this.#response.write(`data: ${data}\n\n`);
      else this.#response.write(`${data.type ? `event: ${data.type}\n` : ''}data: ${JSON.stringify(data)}\n\n`);
    }
  }

  #json(status: number, body: object, headers?: Record<string, string>): void {
    this.#response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  }
}

const isCall = (block: ContentBlock): boolean => block.type === 'tool_use';
