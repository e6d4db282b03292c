import { expect, test } from 'bun:test';
import { applyPatch } from 'diff';
import * as fc from 'fast-check';
import iconv from 'iconv-lite';
import { decodeFile } from '../../src/files/decoded-file.ts';
import { diffOf } from '../../src/files/diff.ts';
import { splice } from '../../src/files/splice.ts';
import { latin1, setUp } from './support.ts';

const RUNS = { seed: 2, numRuns: 400 };

/** `odd` is bytes that are invalid, or that decode but do not round-trip. */
const ENCODINGS = [
  { name: 'utf-8', letters: 'aé价😀\uFFFD', odd: [] },
  { name: 'utf-8', bom: '\xef\xbb\xbf', letters: 'aé价😀\uFFFD', odd: ['\xff', '\xc0'] },
  { name: 'utf-16le', bom: '\xff\xfe', letters: 'aé\u0a0d😀', odd: ['\x00\xdc'] },
  { name: 'utf-16be', bom: '\xfe\xff', letters: 'aé\u0d0a😀', odd: ['\xdc\x00'] },
  { name: 'shift_jis', letters: 'a\\表ソｱ', odd: ['\xed\x40', '\x87\x90', '\xff'] },
  { name: 'gb18030', letters: 'a0计丂😀', odd: ['\x80', '\xff'] },
  { name: 'windows-1252', letters: 'aé€', odd: ['\x81'] },
];

/** Generates a file as one piece per character, so that the expected bytes are known without the code under test. */
const cases = fc.constantFrom(...ENCODINGS).chain(({ name, bom = '', letters, odd }) => {
  const piece = (text) => ({ text, bytes: iconv.encode(text, name) });
  const letter = fc.constantFrom(...letters, ' ').map(piece);
  const lineEnd = fc.constantFrom('\n', '\r\n').map((end) => ({ ...piece(end), text: '\n' }));
  const odds = odd.map((bytes) => fc.constant({ text: iconv.decode(latin1(bytes), name), bytes: latin1(bytes) }));
  const run = fc.array(fc.oneof(letter, letter, lineEnd, ...odds), { maxLength: 8 });
  // New text shares nothing with the old, so that none of the match is kept.
  const added = fc.string({ unit: fc.constantFrom('X', 'Y'), maxLength: 3 }).map(piece);
  const parts = fc.array(fc.record({ kept: run, removed: run, added }), { minLength: 1, maxLength: 4 });
  return fc.record({
    name: fc.constant(name),
    bom: fc.constant(latin1(bom)),
    parts,
    tail: run,
    piece: fc.constant(piece),
  });
});

const textOf = (pieces) => pieces.map(({ text }) => text).join('');

test('no byte outside an edit changes, in any encoding, with any line endings and odd bytes', async () => {
  await fc.assert(
    fc.asyncProperty(cases, async ({ name, bom, parts, tail, piece }) => {
      const [before, after, edits] = [[piece('#')], [piece('#')], []];
      for (const { kept, removed, added } of parts) {
        const start = textOf([...before, ...kept]).length;
        edits.push({ start, end: start + textOf(removed).length, text: added.text });
        before.push(...kept, ...removed);
        after.push(...kept, added);
      }
      const bytesOf = (pieces) => Buffer.concat([bom, ...[...pieces, ...tail].map(({ bytes }) => bytes)]);
      const decoded = decodeFile(bytesOf(before), name);
      // A few legacy bytes can be valid UTF-8 by chance, which then wins.
      fc.pre(decoded.codec.name.toLowerCase() === name);
      expect(decoded.text).toBe(textOf([...before, ...tail]));
      expect((await splice('a', decoded, edits)).bytes).toEqual(bytesOf(after));
    }),
    RUNS,
  );
});

const texts = fc.string({ unit: fc.constantFrom('a', 'b', '\n', '\n', 'c\n'), maxLength: 60, size: 'max' });
const edited = fc.array(fc.tuple(texts, texts, texts), { minLength: 1, maxLength: 4 }).map((parts) => {
  const result = { before: '', after: '', edits: [] };
  for (const [kept, removed, text] of parts) {
    const start = result.before.length + kept.length;
    result.edits.push({ start, end: start + removed.length, text });
    result.before += kept + removed;
    result.after += kept + text;
  }
  return result;
});

test('the diff turns the old text into the new', async () => {
  await fc.assert(
    fc.asyncProperty(edited, async ({ before, after, edits }) => {
      const { diff, added, removed } = await diffOf('a', before, edits);
      expect(diff ? applyPatch(before, diff) : before).toBe(after);
      expect([added, removed]).toEqual([/^\+(?!\+)/gm, /^-(?!-)/gm].map((sign) => diff.match(sign)?.length ?? 0));
    }),
    RUNS,
  );
});

test.each(['\r\n', '\r'])('a file whose lines all end in %j stays so', async (end) => {
  await fc.assert(
    fc.asyncProperty(edited, async ({ before, after, edits }) => {
      fc.pre(before.includes('\n'));
      const decoded = decodeFile(Buffer.from(before.replaceAll('\n', end)));
      expect((await splice('a', decoded, edits)).bytes.toString()).toBe(after.replaceAll('\n', end));
    }),
    RUNS,
  );
});

test.each([
  ['a\r\nb\nc\r\nd\n', 'a\nb\nc\nd', 'A\nb\nC\nD', 'A\r\nb\nC\r\nD\n'],
  ['a\r\nb\nc\r\n', 'b', 'b\nX', 'a\r\nb\nX\nc\r\n'],
  ['a\nb\r\nc', 'c', 'c\nX', 'a\nb\r\nc\r\nX'],
  ['a\r\r\nb\n', '\nb', '\nB', 'a\r\r\nB\n'],
  ['a\r\nb\r\n', 'a', 'a\r\nX', 'a\r\nX\r\nb\r\n'],
  ['a\nb\n', 'a', 'a\r\nX', 'a\r\nX\nb\n'],
  ['😀\r\n', '😀', '😁', '😁\r\n'],
])('in %j, %j to %j', async (before, from, to, after) => {
  using scratch = setUp({ a: before });
  await scratch.replace('a', from, to);
  expect(scratch.read('a')).toBe(after);
});

test('overlapping edits throw a RangeError', async () => {
  const edits = [0, 1].map((start) => ({ start, end: start + 2, text: 'x' }));
  await expect(splice('a', decodeFile(Buffer.from('aaa')), edits)).rejects.toThrow(RangeError);
});

test('the diff of a huge line shows the part that changed', async () => {
  using scratch = setUp({ a: `${'x'.repeat(1e6)}old${'y'.repeat(1e6)}\n` });
  const { diff } = await (await scratch.plan('a', 'old', 'new')).diff();
  expect(diff).toMatch(/^-…x+oldy+…\n\+…x+newy+…\n$/m);
  expect(diff.length).toBeLessThan(5000);
});

test('a huge diff is truncated, but its line counts are complete', async () => {
  const text = 'some old line\n'.repeat(50_000);
  const { diff, added, removed } = await diffOf('a', text, [{ start: 0, end: text.length, text: 'new\n' }]);
  expect([added, removed]).toEqual([1, 50_000]);
  expect(diff).toEndWith('too long to show\n');
  expect(diff.length).toBeLessThan(210_000);
});
