import { describe, expect, test } from 'bun:test';
import { readFileSync, statSync } from 'node:fs';
import { createWorkspace } from '@helve/testkit';
import { Composer } from '../../src/frontends/terminal/input/composer.ts';
import { PromptHistory } from '../../src/frontends/terminal/input/history.ts';
import { PathIndex } from '../../src/frontends/terminal/input/paths.ts';
import { TextField } from '../../src/frontends/terminal/input/text-field.ts';
import { CURSOR } from '../../src/frontends/terminal/screen/painter.ts';

const SIZE = { columns: 40, rows: 10 };
const shown = (editor, size = SIZE) => editor.rows(size).join('\n').replace(CURSOR, '|');

function edited(text, keys = '', size = SIZE) {
  const editor = new TextField();
  editor.press({ name: 'paste', text });
  editor.rows(size);
  for (const name of keys.split(' ')) editor.press({ name, text: '' });
  return editor;
}

describe('TextField', () => {
  test.each([
    ['one two', 'alt+b ctrl+k ctrl+a ctrl+y', 'two|one '],
    ['a src/b.ts', 'ctrl+w', 'a |'],
    ['a src/b.ts', 'alt+backspace', 'a src/b.|'],
    ['one two three', 'ctrl+w ctrl+w ctrl+y', 'one two three|'],
    ['one two', 'home alt+d', '| two'],
    ['one\ntwo', 'ctrl+u ctrl+u', 'one|'],
    ['one', 'ctrl+u ctrl+_', 'one|'],
    ['ab', 'ctrl+t', 'ba|'],
    ['a\\', 'enter', 'a\n|'],
    ['a👩‍💻e\u0301', 'backspace left', 'a|👩‍💻'],
    ['中文字\nabcd', 'up', '中文|字\nabcd'],
    ['a\x1b[31m', '', 'a␛[31m|'],
  ])('%j then %s', (text, keys, expected) => expect(shown(edited(text, keys))).toBe(expected));

  test('wraps between words, and moves by the rows on the screen', () => {
    const size = { columns: 10, rows: 5 };
    expect(shown(edited('alpha beta gam', 'up', size), size)).toBe('alpha| \nbeta gam');
  });

  test('holds a large paste as one piece', () => {
    const text = 'line $&\n'.repeat(2000);
    expect(shown(edited(text))).toBe('[Paste 1: 2,000 lines]|');
    expect(shown(edited(text, 'left'))).toBe('|[Paste 1: 2,000 lines]');
    expect(edited(text, 'backspace').value).toBe('');
    expect(edited(text, 'ctrl+w ctrl+y').take()).toBe(text);
  });
});

describe('PromptHistory', () => {
  test('opens the stored format', () => {
    const { entries } = new PromptHistory(`${import.meta.dir}/../samples/history-v1.jsonl`);
    expect(entries).toEqual(['两行\nof text', 'Fix the failing test']);
  });

  test('stores prompts privately, but not one that starts with a space', () => {
    using workspace = createWorkspace();
    const file = workspace.path('data/history.jsonl');
    const history = new PromptHistory(file);
    for (const text of ['a', 'b', ' secret', 'a']) history.add(text);
    expect(history.entries).toEqual(['a', ' secret', 'b']);
    expect(new PromptHistory(file).entries).toEqual(['a', 'b']);
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test('skips damaged lines and lines of a newer version, and leaves them in the file', () => {
    using workspace = createWorkspace({ files: { h: '{"version":2,"text":"new"}\n{"vers\nnull\n' } });
    new PromptHistory(workspace.path('h')).add('a');
    expect(new PromptHistory(workspace.path('h')).entries).toEqual(['a']);
    expect(workspace.read('h')).toContain('"new"');
  });

  test('works from memory where it cannot write', () => {
    using workspace = createWorkspace({ files: { file: '' } });
    const history = new PromptHistory(workspace.path('file/history.jsonl'));
    history.add('a');
    expect(history.entries).toEqual(['a']);
  });

  test('drops the oldest prompts as the file grows', () => {
    using workspace = createWorkspace();
    const history = new PromptHistory(workspace.path('h'));
    for (let at = 0; at < 60; at++) history.add(`${at} ${'x'.repeat(40_000)}`);
    expect(readFileSync(workspace.path('h')).length).toBeLessThan(1_000_000);
    expect(new PromptHistory(workspace.path('h')).entries[0]).toStartWith('59 ');
  });
});

test.each([true, false])('PathIndex finds files by name, folder or letters (git: %p)', async (git) => {
  const files = {
    'src/cart/total.ts': '',
    'src/subtotal.ts': '',
    'node_modules/total.js': '',
    '.gitignore': 'node_modules',
  };
  using workspace = createWorkspace({ files, git });
  const { promise: listed, resolve } = Promise.withResolvers();
  const index = new PathIndex(workspace.dir, resolve);
  expect(index.find('src/', 9)).toEqual(['src/cart/', 'src/subtotal.ts']);
  await listed;
  expect(index.find('Total', 9)).toEqual(['src/cart/total.ts', 'src/subtotal.ts']);
  expect(index.find('crttl', 9)).toEqual(['src/cart/total.ts']);
});

test.each([
  ['', '![a](a.png) Why?', ' ![a](a.png) Why?'],
  ['', '/clear', ' /clear'],
  ['!', 'ls', '!ls'],
  ['!', '/bin/ls', '!/bin/ls'],
])('typing %j and pasting %j submits %j', (typed, pasted, expected) => {
  const sent = [];
  const composer = new Composer({
    history: { add() {} },
    complete: () => undefined,
    onSubmit: (text) => sent.push(text),
  });
  composer.press({ name: 'text', text: typed });
  composer.press({ name: 'paste', text: pasted });
  composer.press({ name: 'enter', text: '' });
  expect(sent).toEqual([expected]);
});
