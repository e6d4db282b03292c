import { describe, expect, test } from 'bun:test';
import { createWorkspace } from '@helve/testkit';
import { listTrackedFilesSync, runGit } from '../src/main.ts';

/** Puts a script named git alone on PATH, in a trusted folder. */
function withScript(space, script) {
  space.write('../bin/git', `#!/bin/sh\n${script}\n`, 0o755);
  return { env: { ...space.env, PATH: space.path('../bin'), TMPDIR: space.dir }, writableFolders: [space.dir] };
}

/** Configures programs that create `ran` in the home folder, and changes a file so that git has to read it. */
function addPrograms(space, folder, filter) {
  const program = `touch ${space.home}/ran; cat`;
  for (const key of [`filter.${filter}.clean`, 'core.fsmonitor', 'diff.z.textconv', 'diff.external']) {
    space.git('-C', folder, 'config', key, program);
  }
  space.git('-C', folder, 'config', `filter.${filter}.required`, 'true');
  space.write(`${folder}/.git/hooks/post-index-change`, `#!/bin/sh\n${program}\n`, 0o755);
  space.write(`${folder}/.git/info/attributes`, `a filter=${filter} diff=z\n`);
  space.write(`${folder}/a`, 'two\n');
}

const hasRun = (space) => space.exists(`${space.home}/ran`);
const installed = `exec ${Bun.which('git')} "$@"`;
// Set OLD_GIT to the path of a real git 2.30. Without it, the variable that such a git ignores is removed.
const old = process.env.OLD_GIT ? `exec ${process.env.OLD_GIT} "$@"` : `unset GIT_CONFIG_COUNT; ${installed}`;

describe.each([
  ['the installed git', installed],
  ['git 2.30', old],
])('%s', (_, script) => {
  test('runs no program that the repository or a nested one configures', async () => {
    using space = createWorkspace({ git: true, files: { a: 'one\n' } });
    space.sh('git clone -q . nested; git add nested 2>&1; git commit -qm nested; git config diff.submodule diff');
    for (const folder of ['.', 'nested']) addPrograms(space, folder, folder === '.' ? 'outer' : 'inner');
    const search = withScript(space, script);
    expect(await runGit(['status', '--porcelain'], space.dir, search)).toBe(' M a\n');
    expect(await runGit(['diff'], space.dir, search)).toContain('+two');
    expect(await runGit(['diff'], space.path('nested'), search)).toContain('+two');
    expect(String(listTrackedFilesSync(space.dir, search))).toBe('a\0nested\0');
    expect(hasRun(space)).toBe(false);
  });

  test('turns off a filter with "=" in its name, or refuses to run', async () => {
    using space = createWorkspace({ git: true, files: { a: 'one\n' } });
    addPrograms(space, '.', 'x=y');
    const status = await runGit(['status', '--porcelain'], space.dir, withScript(space, script));
    expect(status).toBe(script === installed ? ' M a\n' : undefined);
    expect(hasRun(space)).toBe(false);
  });
});

test('git inherits no credential', async () => {
  using space = createWorkspace();
  const search = withScript(space, 'env');
  search.env.ANTHROPIC_API_KEY = 'dummy-key';
  for (const output of [await runGit(['version'], space.dir, search), listTrackedFilesSync(space.dir, search)]) {
    expect(String(output)).toContain(`HOME=${space.home}`);
    expect(String(output)).not.toContain('dummy-key');
  }
});
