import { afterAll, expect, test } from 'bun:test';
import { connect, faultyServer } from './support/connect.ts';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const mcp = await connect({ s: faultyServer({ pages: [['give']] }) });
afterAll(() => mcp[Symbol.asyncDispose]());

const give = (result) => mcp.run('mcp__s__give', { result });
const text = (value) => ({ type: 'text', text: value });

test.each([
  ['nothing', {}, '(no output)'],
  ['structure alone', { structuredContent: { n: 1 } }, '{"n":1}'],
  ['structure that the text repeats', { content: [text('a "b"')], structuredContent: { v: 'a "b"' } }, 'a "b"'],
  ['structure that the text sums up', { content: [text('1 row')], structuredContent: ['x'] }, '1 row\n["x"]'],
  ['a resource', { content: [{ type: 'resource', resource: { uri: 'a:b', text: 'hi' } }] }, '[Resource a:b]\nhi'],
  ['a link', { content: [{ type: 'resource_link', uri: 'a:b', name: 'B' }] }, '[Link to a:b] B'],
  ['audio', { content: [{ type: 'audio', data: 'AAAA', mimeType: 'audio/wav' }] }, '[Left out: 3 bytes of audio/wav.]'],
  ['an unknown block', { content: [text('a'), { type: 'smell' }] }, 'a\n[Left out: content of an unknown kind.]'],
  ['half a character', { content: [text('a\ud83d')] }, 'a\ufffd'],
])('shows %s', async (_, result, expected) => {
  expect(await give(result)).toMatchObject({ content: expected, isError: false });
});

test('keeps the structured result as data, and the error flag', async () => {
  expect(await give({ structuredContent: { n: 1 }, isError: true })).toMatchObject({ data: { n: 1 }, isError: true });
});

test('detects the type of an image from its content', async () => {
  const { content } = await give({ content: [{ type: 'image', data: PNG, mimeType: 'image/jpeg' }] });
  expect(content).toEqual([{ type: 'image', mediaType: 'image/png', base64: PNG }]);
});

test.each([PNG.slice(0, 40), btoa('<svg/>'), ''])('leaves out an image that the API would refuse', async (data) => {
  expect((await give({ content: [{ type: 'image', data, mimeType: 'image/png' }] })).content).toStartWith('[Left out');
});

test('a malformed result is an error, and the server stays connected', async () => {
  expect((await give({ content: 'plain' })).text).toContain('malformed result');
  expect(mcp.state('s').status).toBe('connected');
});
