import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import iconv from 'iconv-lite';
import { QUERY, setUp } from './support.ts';

test('paging gives every line once, whatever the encoding, line endings and page size', async () => {
  using scratch = setUp();
  const lines = fc.array(fc.string({ unit: fc.constantFrom('a', ' ', '价', '😀', '\u0a0a') }), { minLength: 1 });
  const ends = fc.constantFrom('\n', '\r\n', '\r');
  const encodings = fc.constantFrom('utf-8', 'utf-16le', 'utf-16be', 'utf-32le');
  await fc.assert(
    fc.asyncProperty(lines, ends, encodings, fc.integer({ min: 1, max: 80 }), async (all, end, name, maxLength) => {
      scratch.write('a', iconv.encode(all.join(end) + end, name, { addBOM: true }));
      const read = [];
      for (let page = { hasMore: true }; page.hasMore; read.push(...page.lines.map(({ text }) => text))) {
        page = await scratch.files.readLines('a', { ...QUERY, offset: read.length + 1, limit: 4, maxLength });
        expect(page.totalLines).toBe(all.length);
      }
      expect(read).toEqual(all);
    }),
    { seed: 2, numRuns: 150 },
  );
});

test('a large file is streamed, and the requested page is used to detect its encoding', async () => {
  const filler = Buffer.from('0123456789abcde\r\n'.repeat(600_000));
  using scratch = setUp({ a: Buffer.concat([filler, iconv.encode('计算订单的总价，包括运费和税\r\nlast', 'gbk')]) });
  // This page straddles the first two chunks.
  const middle = await scratch.files.readLines('a', { ...QUERY, offset: 246_720, limit: 10 });
  expect(middle.lines).toEqual(Array(10).fill({ text: '0123456789abcde' }));
  expect([middle.hasMore, middle.totalLines]).toEqual([true, undefined]);
  expect(await scratch.files.readLines('a', { ...QUERY, offset: 600_001 })).toMatchObject({
    lines: [{ text: '计算订单的总价，包括运费和税' }, { text: 'last' }],
    totalLines: 600_002,
    hasMore: false,
  });
});

test.each(['', 'a', 'ab', 'abc'])('a huge line is cut on a character (after %j)', async (start) => {
  using scratch = setUp({ a: `${start}${'😀'.repeat(1_200_000)}\nnext\n` });
  const { lines, encoding } = await scratch.files.readLines('a', QUERY);
  expect(lines[0].text).toMatch(/^[a-c]*😀{990,1000}$/u);
  expect([lines[0].fullSize, lines[1]]).toEqual([4_800_000 + start.length, { text: 'next' }]);
  expect(encoding).toEqual({ name: 'UTF-8', certainty: 'known' });
});

test.each([
  ['src/Button.tsx', 'src/button.tsx'],
  ['src/Button.tsx', 'src/Button.ts'],
  ['src/Button.tsx', 'src/Butotn.tsx'],
  ['tests/a.ts', 'test/a.ts'],
  ['Shot 1.02\u202fPM.png', 'Shot 1.02 PM.png'],
  ['it’s.txt', "it's.txt"],
  ['cafe\u0301.txt', 'cafe.txt'],
])('%s is suggested for %s', async (name, asked) => {
  using scratch = setUp({ [name]: '', 'unrelated.md': '' });
  // Where names ignore case, the file is simply found.
  if (!scratch.exists(asked)) await expect(scratch.files.find(asked)).rejects.toThrow(`Did you mean "${name}"`);
});

test('a suggestion escapes invisible characters, and omits hidden files', async () => {
  using scratch = setUp({ 'a\u00a0b.txt': '', 'prod.env': '' });
  await expect(scratch.files.find('a b.txt')).rejects.toThrow('(in JSON, "a\\u00a0b.txt")');
  await expect(scratch.files.find('prod.en')).rejects.toThrow('does not exist. The working folder is');
});
