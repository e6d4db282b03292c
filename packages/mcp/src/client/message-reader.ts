// The SDK's reader silently drops a malformed response, which would leave the call waiting until its timeout.
import { isObject, parseJson } from '@helve/system';
import { type JSONRPCMessage, ProtocolErrorCode } from '@modelcontextprotocol/client';
import { markIntegers } from './integers.ts';
import { MAX_MESSAGE_BYTES, MESSAGE_TOO_LARGE } from './limits.ts';

type RawMessage = Record<string, unknown>;

const NEWLINE = 0x0a;
const MESSAGE_START = /\{\s*"(jsonrpc|id|result|error)"/;

/** Finds the messages in a server's standard output, which may also hold its log. */
export class MessageReader {
  #pieces: Buffer[] = [];
  #size = 0;

  /** Returns the messages that this chunk completes. Throws if a line is too long. */
  push(chunk: Buffer): JSONRPCMessage[] {
    this.#pieces.push(chunk);
    this.#size += chunk.length;
    if (this.#size > MAX_MESSAGE_BYTES) {
      this.#pieces = [];
      throw new Error(MESSAGE_TOO_LARGE);
    }
    if (!chunk.includes(NEWLINE)) return [];
    const bytes = Buffer.concat(this.#pieces);
    const end = bytes.lastIndexOf(NEWLINE) + 1;
    this.#pieces = [bytes.subarray(end)];
    this.#size = bytes.length - end;
    const lines = bytes.toString('utf8', 0, end).split('\n');
    return lines.flatMap((line) => messageIn(line) ?? []) as JSONRPCMessage[];
  }
}

function messageIn(line: string): RawMessage | undefined {
  const whole = parse(line);
  if (whole) return 'method' in whole ? whole : normalizeResponse(whole);
  // A log message without a line break puts the response in the middle of a line.
  const start = line.search(MESSAGE_START);
  const tail = start > 0 ? parse(line.slice(start)) : undefined;
  return tail && !mayBeEchoedMessage(tail) ? normalizeResponse(tail) : undefined;
}

function parse(text: string): RawMessage | undefined {
  if (!text.includes('"jsonrpc"')) return undefined;
  const value = parseJson(markIntegers(text));
  return isObject(value) && value.jsonrpc === '2.0' ? value : undefined;
}

/** Some servers log the messages that they receive: our requests, and our responses, which are empty, roots or "not found". */
function mayBeEchoedMessage({ method, result, error }: RawMessage): boolean {
  if (isObject(error)) return error.code === ProtocolErrorCode.MethodNotFound;
  return method !== undefined || (isObject(result) && Object.keys(result).every((key) => key === 'roots'));
}

function normalizeResponse({ jsonrpc, id, result, error }: RawMessage): RawMessage {
  if (!error && isObject(result)) return { jsonrpc, id, result };
  const { code, message = error, data } = isObject(error) ? error : ({} as RawMessage);
  const text = typeof message === 'string' ? message : `Its answer was malformed: ${JSON.stringify({ result, error })}`;
  return {
    jsonrpc,
    id,
    error: { code: Number.isInteger(code) ? code : ProtocolErrorCode.InternalError, message: text, data },
  };
}
