import { readdirSync } from 'node:fs';
import { createWorkspace } from '@helve/testkit';
import { createFiles } from '../../src/files/files.ts';
import { createInspector } from '../../src/inspector.ts';

export const latin1 = (text) => Buffer.from(text, 'latin1');
export const QUERY = { offset: 1, limit: 2000, maxLineLength: 2000, maxLength: 28_000 };

/** The file layer over a folder, behind a guard that allows everything. */
export function filesIn(dir, options = {}) {
  const inspector = createInspector({});
  return createFiles({ cwd: () => dir, ...options })({
    signal: new AbortController().signal,
    authorizePath: async ({ path }) => inspector.realPath(path, dir),
    isHidden: (path) => path.endsWith('.env'),
  });
}

export function setUp(initial = {}, options = {}) {
  const workspace = createWorkspace({ files: initial });
  const files = filesIn(workspace.dir, options);
  const plan = (path, from, to) => planIn(files, path, from, to);
  return {
    ...workspace,
    files,
    plan,
    replace: async (path, from, to) => files.apply([await plan(path, from, to)]),
    names: () => readdirSync(workspace.dir, { recursive: true }).sort(),
  };
}

export async function planIn(files, path, from, to) {
  const file = await files.openText(path);
  const start = file.text.indexOf(from);
  if (start < 0) throw new Error(`${from} is not in ${JSON.stringify(file.text)}`);
  return file.edit([{ start, end: start + from.length, text: to }]);
}
