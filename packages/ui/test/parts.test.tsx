import { describe, expect, test } from 'bun:test';
import { stripVTControlCharacters } from 'node:util';
import { createTwoFilesPatch } from 'diff';
import { renderToString } from 'ink';
import { Highlighter } from '../src/internal.ts';
import { Code, Diff, draw, loadHighlighter, Output, Prose, style } from '../src/main.ts';

const plain = (element, columns = 40) => draw(element, columns).map(stripVTControlCharacters);
const diffOf = (before, after, context = 1) =>
  createTwoFilesPatch('a/f.ts', 'b/f.ts', before, after, '', '', { context });
const numbers = (length) => Array.from({ length }, (_, at) => `${at + 1}\n`).join('');

describe('Diff', () => {
  test('numbers the lines, and shows a gap between hunks', () => {
    const diff = diffOf(numbers(12), numbers(12).replace('1\n', 'one\n').replace('12\n', '12\n13\n'));
    expect(plain(<Diff diff={diff} />)).toEqual(['f.ts', ' 1 - 1', ' 1 + one', ' 2   2', ' ⋮', '12   12', '13 + 13']);
  });

  test('keeps a folder called a or b in a diff that has no prefixes', () => {
    const diff = ['a/f', 'b/f'].map((name) => `--- ${name}\n+++ ${name}\n@@ -0,0 +1 @@\n+x\n`).join('');
    expect(plain(<Diff diff={diff} />)).toEqual(['a/f', '1 + x', '', 'b/f', '1 + x']);
  });

  test('marks the changed words of a line, but not a rewritten line', () => {
    const rows = draw(<Diff diff={diffOf('sum = a - b;\nfoo\n', 'sum = a + b;\nbar\n')} names={false} />, 40);
    expect(rows[0]).toContain(`sum = a ${style.marked('-')} b;`);
    expect(rows[2]).toContain(`sum = a ${style.marked('+')} b;`);
    expect(rows[3]).not.toContain(style.marked('bar'));
  });

  test('colours the code of each file by its name, under the marks', async () => {
    await loadHighlighter();
    const code = diffOf('let a;\nreturn "x y";\n', 'let a;\nreturn "x z";\n');
    const text = diffOf('', 'return\n').replaceAll('f.ts', 'f.txt');
    const rows = draw(<Diff diff={code + text} names={false} />, 40);
    expect(rows[0]).toContain(style.muted(`${style.special('let')} a;`));
    expect(rows[1]).toContain(style.bad(`return "x ${style.marked('y')}";`));
    expect(rows[2]).toContain(`${style.special('return')} ${style.good(`"x ${style.marked('z')}"`)};`);
    expect(rows[3]).toContain(style.good('return'));
  });

  test('does not carry an open comment into the next hunk, nor let code become an escape', async () => {
    await loadHighlighter();
    const diff = diffOf(numbers(9), `/* open\n${numbers(9)}return "\x1b[2J<b>&amp;";\n`);
    expect(draw(<Diff diff={diff} />, 40).at(-1)).toContain(
      `${style.special('return')} ${style.good('"␛[2J<b>&amp;"')}`,
    );
  });

  test('does not mistake a content line for a header', () => {
    expect(plain(<Diff diff={diffOf('-- a/x\n', '++ b/x\n')} />)).toEqual(['f.ts', '1 - -- a/x', '1 + ++ b/x']);
  });

  test('shows the metadata of a file that has no changed lines', () => {
    const diff =
      'diff --git a/run b/run\nold mode 100644\nnew mode 100755\ndiff --git a/p.png b/p.png\nindex 1..2\nBinary files differ\n';
    expect(plain(<Diff diff={diff} />)).toEqual([
      'run',
      'old mode 100644',
      'new mode 100755',
      '',
      'p.png',
      'Binary files differ',
    ]);
  });

  test('says that a file is new or deleted, even an empty one', () => {
    const diff = 'diff --git a/a b/a\nnew file mode 100644\ndiff --git a/b b/b\ndeleted file mode 100644\n';
    expect(plain(<Diff diff={diff} />)).toEqual(['a', 'new file', '', 'b', 'deleted file']);
  });

  test('shows carriage returns only where they differ', () => {
    expect(plain(<Diff diff={diffOf('a\r\n', 'b\r\n')} names={false} />)).toEqual(['1 - a', '1 + b']);
    expect(plain(<Diff diff={diffOf('a\r\n', 'a\n')} names={false} />)).toEqual(['1 - a␍', '1 + a']);
  });

  test('wraps a long line, and says how many lines a limit left out', () => {
    expect(plain(<Diff diff={diffOf('', `${'x'.repeat(20)}\n`)} names={false} />, 16)).toEqual([
      `1 + ${'x'.repeat(12)}`,
      `  + ${'x'.repeat(8)}`,
    ]);
    expect(plain(<Diff diff={diffOf('', numbers(2000))} names={false} limit={2} />)).toEqual([
      '1 + 1',
      '2 + 2',
      '… 1,998 more lines',
    ]);
  });
});

test('Output keeps the head or the tail, and drops colours', () => {
  expect(plain(<Output text={numbers(9)} limit={2} />)).toEqual(['1', '2', '… 7 more lines']);
  expect(plain(<Output text={numbers(9)} limit={2} keep="tail" />)).toEqual(['… 7 earlier lines', '8', '9']);
  expect(draw(<Output text={'\x1b[31mred\x1b[0m\r\n\x07'} />, 40)).toEqual(['red', '␇']);
});

test('Code shows every character, and marks a wrapped line', () => {
  expect(plain(<Code code={'echo hi\x1b[2K\r; rm x'} />, 14)).toEqual(['echo ', '↪ hi␛[2K␍; rm ', '↪ x']);
});

test('Prose indents wrapped rows to line up after its marker', () => {
  expect(plain(<Prose text="one two three" marker="• " />, 10)).toEqual(['• one two', '  three']);
});

test('the components work in any Ink tree', () => {
  expect(renderToString(<Output text={'a\nb'} />)).toBe('a\nb');
});

test('Highlighter carries a comment from line to line, and leaves unknown languages alone', async () => {
  await loadHighlighter();
  const highlighter = new Highlighter('ts');
  const lines = ['/* if', 'if */', "if (a < b) '&';"].map((line) => highlighter.next(line));
  expect(lines).toEqual([
    style.muted('/* if'),
    style.muted('if */'),
    `${style.special('if')} (a < b) ${style.good("'&'")};`,
  ]);
  expect(new Highlighter('nonesuch').next('if')).toBe('if');
});
