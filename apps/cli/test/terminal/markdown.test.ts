import { expect, test } from 'bun:test';
import { stripVTControlCharacters } from 'node:util';
import { style } from '@helve/ui';
import * as fc from 'fast-check';
import { MarkdownStream } from '../../src/frontends/terminal/markdown/stream.ts';

function render(pieces, columns = 30) {
  const stream = new MarkdownStream();
  return [...pieces.flatMap((piece) => stream.push(piece, columns)), ...stream.end(columns)];
}
const plain = (text, columns) => render([text], columns).map(stripVTControlCharacters);

const DOCUMENT = `## Plan

- a point that is long enough to wrap
  - [x] done
1. Run it:
   \`\`\`sh
   # not a heading

   | not a table
   \`\`\`
> quoted

| name | size |
|---|--:|
| 中文 | 1 |


The end`;

test('renders each kind of block', () => {
  expect(plain(DOCUMENT).map((row) => row.trimEnd())).toEqual([
    'Plan',
    '',
    '• a point that is long enough',
    '  to wrap',
    '  ☑ done',
    '1. Run it:',
    '',
    '     # not a heading',
    '',
    '     | not a table',
    '',
    '│ quoted',
    '',
    'name  size',
    '────  ────',
    '中文     1',
    '',
    'The end',
  ]);
});

test('gives the same rows however the text is cut', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 40 }), (size) => {
      expect(render(DOCUMENT.match(new RegExp(`.{1,${size}}`, 'gs')))).toEqual(render([DOCUMENT]));
    }),
    { seed: 6 },
  );
});

test('returns each line of an open code block as soon as it ends', () => {
  const stream = new MarkdownStream();
  expect(stream.push('```\none\ntw', 30)).toEqual(['  one']);
  expect(stream.preview(30)).toEqual(['  tw']);
});

test('styles bold text and code spans', () => {
  expect(render(['**a** `b`'])).toEqual([`${style.strong('a')} ${style.accent('b')}`]);
});

test.each([
  ['[docs](https://a.example)', 'docs (https://a.example)'],
  ['Map<K, V> in __init__.py takes ~5 to ~9 s, `__x__`', 'Map<K, V> in __init__.py takes ~5 to ~9 s, __x__'],
  ['2 * 3 * 4 and snake_case_name', '2 * 3 * 4 and snake_case_name'],
  ['2*3*4 and 2**3 or 4**5', '2*3*4 and 2**3 or 4**5'],
  ['src/**/*.ts, **/*.md, *.js and a/*.js', 'src/**/*.ts, **/*.md, *.js and a/*.js'],
  ['**src/** and **.env** and *this*', 'src/ and .env and this'],
  ['\\d+\\.\\d+ in C:\\a\\.git, \\*', '\\d+\\.\\d+ in C:\\a\\.git, *'],
  ['## C# and F# ##', 'C# and F#'],
  ['[1]: https://a.example', '[1]: https://a.example'],
  ['&#27;[2J \x1b[2J', '␛[2J ␛[2J'],
])('loses nothing of %j', (text, shown) => expect(plain(text, 80)).toEqual([shown]));

test('wraps the cells of a wide table, and lists one that cannot fit', () => {
  const table = '| key | meaning |\n|-|-|\n| a | one two three four |';
  expect(plain(table, 16).slice(2)).toEqual(['a    one two', '     three four']);
  expect(plain(table, 10)).toEqual(['key: a', 'meaning:', 'one two', 'three four']);
});

test('a code block can open on the line of a bullet, and can hold a deeper one', () => {
  const rows = (text) => plain(text).flatMap((row) => row.trim() || []);
  expect(rows('1. ```sh\n   # a\n   ```\n# b')).toEqual(['1.', '# a', 'b']);
  expect(rows('```\n    ```\n# a\n```\n# b')).toEqual(['```', '# a', 'b']);
});

test('a table cell can contain a pipe in code, and a <br>', () => {
  expect(plain('| a | b |\n|-|-|\n| `x | y` | one<br>two |').at(-1)).toBe('x | y  one two');
});

const BLOCKS = [
  ['a | b\n--|--\n1 | 2', ['a  b', '─  ─', '1  2']],
  ['**one\ntwo** three', ['one', 'two three']],
  ['> ```\n> # a\n>\n> b\n> ```\n> c', ['│   # a', '│', '│   b', '│', '│ c']],
  ['- [ ] a\n\n- [x] b\n\n  c', ['☐ a', '', '☑ b', '', '  c']],
  ['3. a\n   - b\n     c\n   - d\n4. e', ['3. a', '   • b', '     c', '   • d', '4. e']],
  ['<div>\n*a*\n</div>', ['<div>', 'a', '</div>']],
  ['a\r\n\r\n    b\r\n\r\n    c\r\n\r\n---', ['a', '', '  b', '', '  c', '', '─'.repeat(30)]],
  ['~~~\na\n\n~~~\nb', ['  a', '', '', 'b']],
];

test.each(BLOCKS)('renders %j, whole or one character at a time', (text, rows) => {
  expect(plain(text).map((row) => row.trimEnd())).toEqual(rows);
  expect(render([...text])).toEqual(render([text]));
});

test('bold continues across a line break', () => {
  expect(render(['**one\ntwo**'])).toEqual([style.strong('one'), style.strong('two')]);
});

test('any sequence of blocks renders the same whether or not it is streamed', async () => {
  const blocks = fc.array(fc.constantFrom(DOCUMENT, ...BLOCKS.map(([text]) => text)), { maxLength: 5 });
  await fc.assert(
    fc.property(blocks, (texts) => {
      const text = texts.join('\n\n');
      expect(render(text.split(/(?<=\n)/))).toEqual(render([text]));
    }),
    { seed: 6 },
  );
});

test.each([
  ['a paragraph', '', 'word N'],
  ['a list', '', '- word N'],
  ['a table', 'a | b\n-|-\n', 'word N | b'],
  ['code in a list in a quote', '> - a\n>   ```\n', '>   word N'],
])('prints each line of %s once, and most of a long one before it ends', (_, start, line) => {
  const stream = new MarkdownStream();
  const numbers = Array.from({ length: 3000 }, (_, at) => String(at));
  const pieces = (start + numbers.map((number) => `${line.replace('N', number)}\n`).join('')).match(/.{1,200}/gs);
  const printed = pieces.flatMap((piece) => stream.push(piece, 80));
  expect(printed.length).toBeGreaterThan(2000);
  expect([...printed, ...stream.end(80)].join('\n').match(/(?<=word )\d+/g)).toEqual(numbers);
});

test('quotes nested thousands deep do not overflow the stack', () => {
  expect(plain(`${'>'.repeat(20_000)} end`, 80).at(-1)).toEndWith('end');
});

test.each([
  '[a](&#27;[2J)',
  '`\x1b[2J`',
  '```\x1b[2J\n\x1b[2J',
  'a|b\n-|-\n&#27;[2J|&#x9b;',
  '# &#27;[2J',
  '![&#27;[2J](a)',
])('%j does not become a terminal escape', (text) => expect(render([text]).join('')).not.toContain('\x1b[2J'));

test('every word is printed exactly once, however the blocks are nested', async () => {
  const prefix = fc.constantFrom('', '', '', '  ', '   ', '- ', '1. ', '> ', '  - ', '> - ', '- [x] ');
  const content = fc.constantFrom('WORD', 'WORD', '', '```', '# WORD', '---', 'WORD | WORD', '--|--');
  await fc.assert(
    fc.property(fc.array(fc.tuple(prefix, content), { maxLength: 10 }), (lines) => {
      let words = 0;
      const pieces = lines.map((line) => `${line.join('').replaceAll('WORD', () => `w${words++}`)}\n`);
      expect(render(pieces, 80).join('\n').match(/w\d+/g)).toEqual(pieces.join('').match(/w\d+/g));
    }),
    { seed: 6, numRuns: 2000 },
  );
});
