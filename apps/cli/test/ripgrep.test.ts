import { expect, test } from 'bun:test';
import fs from 'node:fs';
import { createWorkspace } from '@helve/testkit';
import { unpack } from '../src/setup/embedded/unpack.ts';

const files = { program: '#!/bin/sh\necho ran\n', 'not-a-folder': '', 'temp/keep': '' };

function unpackInto(workspace, cache, temp = 'temp') {
  return unpack({ file: workspace.path('program'), name: 'rg-1' }, workspace.path(cache), workspace.path(temp));
}

test('the carried program is unpacked into the cache once', async () => {
  using workspace = createWorkspace({ files });
  const program = await unpackInto(workspace, 'cache');
  expect(workspace.sh(program)).toBe('ran');
  fs.rmSync(workspace.path('program'));
  expect(await unpackInto(workspace, 'cache')).toBe(program);
  expect(fs.readdirSync(workspace.path('cache'))).toEqual(['rg-1']);
});

test('without a cache it goes to a temporary folder, and without that nowhere', async () => {
  using workspace = createWorkspace({ files });
  const program = await unpackInto(workspace, 'not-a-folder/cache');
  expect(program).toStartWith(workspace.path('temp'));
  expect(workspace.sh(program)).toBe('ran');
  expect(await unpackInto(workspace, 'not-a-folder/cache', 'not-a-folder')).toBeUndefined();
});
