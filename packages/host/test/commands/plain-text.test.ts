import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { plainText } from '../../src/process/plain-text.ts';

test.each([
  ['colours', '\x1b[1;31mred\x1b(B\x1b[m', 'red'],
  ['a redrawn line', '10%\r50%\r\x1b[K100%\r\n', '100%\n'],
  ['a line redrawn by column', 'old\x1b[2K\x1b[1Gnew', 'new'],
  ['a redrawn block', 'kept\na 1\nb 1\n\x1b[2Aa 2\nb 2\n', 'kept\na 2\nb 2\n'],
  ['links and titles', '\x1b]0;title\x07\x1b]8;;http://a\x1b\\text\x1b]8;;\x1b\\', 'text'],
  ['a spinner', 'wait |\b/\bdone', 'wait done'],
  ['tabs and CRLF', 'a\tb\r\nc', 'a\tb\nc'],
  ['NUL between names', 'a\0b', 'a␀b'],
])('%s', (_, raw, plain) => expect(plainText(raw)).toBe(plain));

test('no control character is left', async () => {
  const unit = fc.constantFrom(...'\x1b[]0;1Am\r\n\b\x07\x9b\\ ');
  const isPlain = (raw) => !/\p{Cc}/u.test(plainText(raw).replaceAll('\n', ''));
  await fc.assert(fc.property(fc.string({ unit, maxLength: 30 }), isPlain), { seed: 1, numRuns: 2000 });
});
