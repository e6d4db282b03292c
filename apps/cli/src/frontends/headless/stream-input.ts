import { isObject, parseJson } from '@helve/system';
import type { UserMessage } from '../message-queue.ts';
import { LARGEST_INPUT } from './prompt.ts';

const EXAMPLE = '{"type":"user","message":{"role":"user","content":"..."}}';
const PRIORITIES = ['now', 'next', 'later'] as const;

export type InputLine =
  | ({ type: 'message'; priority: (typeof PRIORITIES)[number] } & UserMessage)
  | { type: 'control'; id: unknown; subtype: unknown }
  | { type: 'invalid'; problem: string };

/** Reads the lines of `--input-format stream-json` as they arrive. */
export async function* readStreamInput(input: AsyncIterable<string>): AsyncGenerator<InputLine> {
  let number = 0;
  for await (const line of linesOf(input)) {
    number++;
    if (!line.trim()) continue;
    const parsed =
      line.length > LARGEST_INPUT ? 'It is over 10 MB. Save the text to a file, and name the file.' : parseLine(line);
    yield typeof parsed === 'string'
      ? { type: 'invalid', problem: `Line ${number} of the input was skipped. ${parsed}` }
      : parsed;
  }
}

/** A line stops growing once it is over the limit. `readline` is not used, since it also splits at U+2028. */
async function* linesOf(input: AsyncIterable<string>): AsyncGenerator<string> {
  let line = '';
  for await (const chunk of input) {
    for (const [index, piece] of chunk.split('\n').entries()) {
      if (index > 0) {
        yield line;
        line = '';
      }
      if (line.length <= LARGEST_INPUT) line += piece;
    }
  }
  yield line;
}

/** Returns the problem as text if the line cannot be used. */
function parseLine(line: string): InputLine | string {
  const value = parseJson(line);
  if (!isObject(value)) return `It is not a JSON object. Write each message on one line: ${EXAMPLE}`;
  if (value.type === 'control_request')
    return { type: 'control', id: value.request_id, subtype: Object(value.request).subtype };
  const content = value.type === 'user' ? Object(value.message).content : undefined;
  const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  if (!Array.isArray(blocks)) return `It is not a user's message. Write it as ${EXAMPLE}`;
  const texts = blocks.filter((block) => block?.type === 'text' && typeof block.text === 'string');
  const images = blocks
    .filter((block) => block?.type === 'image' && typeof block.source?.data === 'string')
    .map(({ source }, index) => ({ name: `image ${index + 1}`, bytes: Buffer.from(source.data, 'base64') }));
  if (texts.length + images.length < blocks.length)
    return 'Only text and base64 images are supported. Save anything else to a file, and name the file.';
  const text = texts.map((block) => block.text).join('\n\n');
  if (!text.trim()) return 'The message has no text.';
  const priority = PRIORITIES.find((each) => each === (value.priority ?? 'next'));
  return priority
    ? { type: 'message', text, attachments: { images }, priority }
    : `Its priority must be one of ${PRIORITIES.join(', ')}.`;
}
