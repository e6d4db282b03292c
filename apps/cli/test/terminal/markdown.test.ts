import { expect, test } from 'bun:test';
import { stripVTControlCharacters } from 'node:util';
import { style } from '@helve/ui';
import * as fc from 'fast-check';
import { MarkdownStream } from '../../src/frontends/terminal/transcript/markdown.ts';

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

test('lets each line of an open code block go as soon as it ends', () => {
  const stream = new MarkdownStream();
  expect(stream.push('```\none\ntw', 30)).toEqual(['  one']);
  expect(stream.preview(30)).toEqual(['  tw']);
});

test('styles what is inline', () => {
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

test('a cell can hold a bar in code, and a break', () => {
  expect(plain('| a | b |\n|-|-|\n| `x | y` | one<br>two |').at(-1)).toBe('x | y  one two');
});
