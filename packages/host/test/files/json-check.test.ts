import { expect, test } from 'bun:test';
import { setUp } from './support.ts';

test.each([
  [
    'a.json',
    '{\n"a": 1\n}',
    '1',
    '1 "b": 2',
    'With this change, a.json is no longer valid JSON: comma expected at line 2.',
  ],
  ['package.json', '\uFEFF{"a": 1}', '1', '1,', expect.stringContaining('no longer valid')],
  ['tsconfig.json', '{"a": 1}', '1', '1, // Why.\n', undefined],
  ['a.json', '// Why.\n{"a": 1,}', '1', '2', undefined],
  ['a.json', '// Why.\n{"a": 1,}', '1', '"', expect.stringContaining('no longer valid')],
  ['a.json', '{"a": 1', '1', '2', undefined],
  ['a.ipynb', '{"cells": [1', '1', '2', undefined],
])('%s holding %j, with %j changed to %j', async (name, content, from, to, notice) => {
  using workspace = setUp({ [name]: content });
  expect((await workspace.plan(name, from, to)).notice).toEqual(notice);
});

test('a valid notebook stays valid', async () => {
  const cells = [{ cell_type: 'code', metadata: {}, outputs: [], source: ['draw()'] }];
  using workspace = setUp({ 'a.ipynb': JSON.stringify({ cells, metadata: {}, nbformat: 4 }) });
  await expect(workspace.plan('a.ipynb', 'draw()', 'draw("red")')).rejects.toThrow('invalid notebook');
  await expect(workspace.plan('a.ipynb', '"source"', '"text"')).rejects.toThrow('cell 1 needs');
  await workspace.replace('a.ipynb', 'draw()', 'draw(\\"red\\")');
  expect(JSON.parse(workspace.read('a.ipynb')).cells[0].source).toEqual(['draw("red")']);
});
