// The SDK's reader drops whatever is not exact, and the call that it answered would then wait for its whole timeout.
import { isObject, parseJson } from '@helve/system';
import { type JSONRPCMessage, ProtocolErrorCode } from '@modelcontextprotocol/client';
import { LARGEST_MESSAGE, TOO_LARGE } from './limits.ts';

type Fields = Record<string, unknown>;

const NEWLINE = 0x0a;
const MESSAGE_START = /\{\s*"(jsonrpc|id|result|error)"/;

/** Finds the messages in a server's standard output, which may also hold its log. */
export class MessageReader {
  #pieces: Buffer[] = [];
  #size = 0;

  /** Gives the messages that this chunk completes. Throws if a line is too long. */
  push(chunk: Buffer): JSONRPCMessage[] {
    this.#pieces.push(chunk);
    this.#size += chunk.length;
    if (this.#size > LARGEST_MESSAGE) {
      this.#pieces = [];
      throw new Error(TOO_LARGE);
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

function messageIn(line: string): Fields | undefined {
  const whole = parse(line);
  if (whole) return 'method' in whole ? whole : mendAnswer(whole);
  // A log that lacks its line break runs on into the answer.
  const start = line.search(MESSAGE_START);
  const tail = start > 0 ? parse(line.slice(start)) : undefined;
  return tail && !mayBeOurs(tail) ? mendAnswer(tail) : undefined;
}

function parse(text: string): Fields | undefined {
  if (!text.includes('"jsonrpc"')) return undefined;
  const value = parseJson(text);
  return isObject(value) && value.jsonrpc === '2.0' ? value : undefined;
}

/** Some servers log what they are sent: our requests, and our answers to theirs, which are empty or "not found". */
function mayBeOurs({ method, result, error }: Fields): boolean {
  if (isObject(error)) return error.code === ProtocolErrorCode.MethodNotFound;
  return method !== undefined || (isObject(result) && Object.keys(result).length === 0);
}

function mendAnswer({ jsonrpc, id, result, error }: Fields): Fields {
  if (!error && isObject(result)) return { jsonrpc, id, result };
  const { code, message = error, data } = isObject(error) ? error : ({} as Fields);
  const text = typeof message === 'string' ? message : `Its answer was malformed: ${JSON.stringify({ result, error })}`;
  return {
    jsonrpc,
    id,
    error: { code: Number.isInteger(code) ? code : ProtocolErrorCode.InternalError, message: text, data },
  };
}
