import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { truncateMiddle } from '../src/main.ts';

test('a long text keeps whole lines of its head and tail, and says how to get the rest', () => {
  const text = Array.from({ length: 100 }, (_, line) => `line ${line}`).join('\n');
  expect(truncateMiddle(text, 'See the file.', 36)).toBe(
    'line 0\nline 1\n[761 characters left out. See the file.]\nline 98\nline 99',
  );
});

test('no cut halves a character, and all that is kept is from the ends', () => {
  const texts = fc.string({ unit: fc.constantFrom('a', '😀', '中', '\n'), maxLength: 200, size: 'max' });
  return fc.assert(
    fc.property(texts, fc.integer({ min: 2, max: 100 }), (text, limit) => {
      const bounded = truncateMiddle(text, 'More.', limit);
      if (text.length <= limit) return void expect(bounded).toBe(text);
      const [head, left, tail] = bounded.split(/\n\[(\d+) characters left out\. More\.\]\n/);
      expect(bounded.isWellFormed() && text.startsWith(head) && text.endsWith(tail)).toBe(true);
      expect(head.length + tail.length).toBeLessThanOrEqual(limit);
      expect(head.length + Number(left) + tail.length).toBe(text.length);
    }),
    { seed: 1 },
  );
});
