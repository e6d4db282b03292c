import { expect, test } from 'bun:test';
import { createWorkspace, until } from '@helve/testkit';
import * as fc from 'fast-check';
import { recordSplitter } from '../src/search/records.ts';
import { createSearch } from '../src/search/search.ts';

function open(workspace, options = {}, signal = new AbortController().signal) {
  const guard = { signal, authorizePath: async ({ path }) => workspace.path(path), isHidden: () => false };
  return createSearch({ env: workspace.env, ...options })(guard);
}

const everything = { path: '.', limit: 10 };

/** A stand-in for a ripgrep that never ends. It leaves its process id in a file. */
function stuck(workspace) {
  workspace.write('stuck', '#!/bin/sh\necho $$ > pid.draft; mv pid.draft pid; exec sleep 60\n', 0o755);
  return () => workspace.path('stuck');
}

test('`containing` keeps every file that holds the text, whatever its encoding and line ends', async () => {
  using workspace = createWorkspace({
    files: {
      crlf: 'a.b(1)\r\ncafé',
      latin1: Buffer.from('a.b(1)\ncafé', 'latin1'),
      other: 'axb1',
      wide: Buffer.from('\uFEFFa.b(1)\ncafé', 'utf16le'),
    },
  });
  const { paths } = await open(workspace).files({ ...everything, containing: 'a.b(1)\ncafé' });
  expect(paths).toEqual(['crlf', 'latin1', 'wide'].map(workspace.path));
  expect((await open(workspace).files({ ...everything, containing: 'é' })).total).toBe(4);
});

test('a missing ripgrep is reported with the remedy', async () => {
  using workspace = createWorkspace();
  const search = open(workspace, { ripgrep: () => workspace.path('no-rg') });
  await expect(search.files(everything)).rejects.toThrow(/was not found.*Install it/);
});

test('a search is stopped at the time limit', async () => {
  using workspace = createWorkspace();
  const search = open(workspace, { ripgrep: stuck(workspace), timeLimitMs: 50 });
  await expect(search.files(everything)).rejects.toThrow('narrower');
});

test('an abort ends ripgrep', async () => {
  using workspace = createWorkspace();
  const controller = new AbortController();
  const outcome = open(workspace, { ripgrep: stuck(workspace) }, controller.signal)
    .files(everything)
    .catch((error) => error.name);
  await until(() => workspace.exists('pid'));
  controller.abort();
  expect(await outcome).toBe('AbortError');
  expect(() => process.kill(Number(workspace.read('pid')), 0)).toThrow();
});

test.skipIf(process.getuid() === 0)('a folder that cannot be read is mentioned, and the rest is found', async () => {
  using workspace = createWorkspace({ files: { a: 'hit', 'closed/b': 'hit' } });
  workspace.sh('chmod 0 closed');
  const found = await open(workspace).filesMatching({ ...everything, pattern: 'hit' });
  workspace.sh('chmod 700 closed');
  expect(found).toEqual({ paths: [workspace.path('a')], total: 1, hasUnreadable: true });
});

test('records are the same wherever the chunks break', async () => {
  const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units) });
  const records = fc.array(fc.tuple(textOf('a', 'é', '\n'), textOf('b', 'é', '\0')));
  const property = fc.property(records, fc.integer({ min: 1, max: 9 }), (expected, size) => {
    const bytes = Buffer.from(expected.map(([path, text]) => `${path}\0${text}\n`).join(''));
    const found = [];
    const split = recordSplitter(true, (path, text) => void found.push([String(path), String(text)]));
    for (let start = 0; start < bytes.length; start += size) split(bytes.subarray(start, start + size));
    expect(found).toEqual(expected);
  });
  await fc.assert(property, { seed: 2 });
});
