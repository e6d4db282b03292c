import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import stringWidth from 'string-width';
import { truncateRow, wrap, wrapCode } from '../src/internal.ts';
import { count, safeText } from '../src/main.ts';

test.each([
  ['\x1b]52;c;aGk=\x07', '␛]52;c;aGk=␇'],
  ['rm -rf x\r ls', 'rm -rf x␍ ls'],
  ['a\u202Eb\u2066c', 'a<U+202E>b<U+2066>c'],
  ['\x9b31m\x7f', '<U+009B>31m<U+007F>'],
  ['r\u200Dm \u200B\u{E0041}', 'r<U+200D>m <U+200B><U+E0041>'],
  ['\ud83d', '<U+D83D>'],
  ['a\tb\nc', 'a    b\nc'],
  ['👩‍💻 ❤️ 中文 می‌خواهم', '👩‍💻 ❤️ 中文 می‌خواهم'],
])('safeText(%j)', (text, shown) => expect(safeText(text)).toBe(shown));

test('safe text holds no control character but the line break', async () => {
  const units = fc.array(fc.integer({ min: 0, max: 0x2100 })).map((codes) => String.fromCharCode(...codes));
  await fc.assert(
    fc.property(units, (text) => !/[\p{Cc}\p{Bidi_Control}]/u.test(safeText(text).replaceAll('\n', ''))),
    { seed: 6 },
  );
});

test('wrapped and truncated rows fit, and wrapCode loses nothing', async () => {
  const line = fc.string({ unit: fc.constantFrom('a', 'word', ' ', '中', '😀', '👩‍💻'), maxLength: 80, size: 'max' });
  await fc.assert(
    fc.property(line, fc.integer({ min: 2, max: 40 }), (text, columns) => {
      for (const row of [...wrap(text, columns), ...wrapCode(text, columns), truncateRow(text, columns)]) {
        expect(stringWidth(row)).toBeLessThanOrEqual(columns);
      }
      expect(wrapCode(text, columns).join('')).toBe(text);
    }),
    { seed: 6 },
  );
});

test('count', () => {
  expect([count(1, 'file'), count(1234567, 'file'), count(0, 'entry', 'entries')]).toEqual([
    '1 file',
    '1,234,567 files',
    '0 entries',
  ]);
});
