import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { KeyDecoder } from '../../src/frontends/terminal/screen/keys.ts';

function decode(...chunks) {
  const decoder = new KeyDecoder();
  const keys = [...chunks.flatMap((chunk) => decoder.push(chunk)), ...decoder.flush()];
  return keys.map(({ name, text }) => (text ? `${name}:${text}` : name));
}

test.each([
  ['abc\r', ['text:abc', 'enter']],
  ['one\rtwo\r', ['paste:one\ntwo\n']],
  ['\x1b[200~a\r\nb\x03\x1b[201~\r', ['paste:a\nb\x03', 'enter']],
  ['\x01\x1f\n\x7f', ['ctrl+a', 'ctrl+_', 'ctrl+j', 'backspace']],
  ['\x1b[A\x1bOB\x1b[1;5C\x1b\x1b[D', ['up', 'down', 'ctrl+right', 'alt+left']],
  ['\x1b[Z\x1b[3~\x1b[6~', ['shift+tab', 'delete', 'pagedown']],
  ['\x1b[13;2u\x1b[27;2;13~\x1b\r', ['shift+enter', 'shift+enter', 'alt+enter']],
  ['\x1bb\x1b\x7f', ['alt+b', 'alt+backspace']],
  ['\x1b\x1b', ['escape', 'escape']],
  ['\x1b[?6c', ['unknown']],
  ['a\x1b]11;rgb:2020/2020/2020\x1b\\b\x1b]10;rgb:ff/ff/ff\x07c', ['text:a', 'unknown', 'text:b', 'unknown', 'text:c']],
  ['\x1bP>|tmux 3.4\x1b\\\x1b_Gi=1;OK\x1b\\\x1b[?997;1n', ['unknown', 'unknown', 'unknown']],
  ['\x1b]11;rgb:20\x03', ['unknown', 'ctrl+c']],
  ['\x1b]a', ['alt+]', 'text:a']],
])('decodes %j', (input, keys) => expect(decode(input)).toEqual(keys));

test('gives the same keys wherever the input is cut', async () => {
  const input = '\x1b[1;5D\x1b[200~first\rsecond line\x1b[201~\x1b]11;rgb:0/0/0\x1b\\\x1b[?2026;2$y\x1b[3~\r';
  await fc.assert(
    fc.property(fc.nat(input.length), fc.nat(input.length), (a, b) => {
      const chunks = [input.slice(0, Math.min(a, b)), input.substring(a, b), input.slice(Math.max(a, b))];
      expect(decode(...chunks)).toEqual([
        'ctrl+left',
        'paste:first\nsecond line',
        'unknown',
        'unknown',
        'delete',
        'enter',
      ]);
    }),
    { seed: 6 },
  );
});
