import { expect } from 'bun:test';
import { createHarness } from '@helve/testkit';
import { createGitCommitTool } from '../src/main.ts';

export const MESSAGE = 'Describe the change';

/** Assembled here, so that no scanner finds one in this repository. */
export const TOKEN = ['ghp', 'Zq8x3Lm0Vb7Tn4Ks9Rw2Yc6Hd1Fj5Gp0Ae7U'].join('_');

export function privateKey(seed = 'k', kind = 'RSA ') {
  const body = Array.from({ length: 12 }, (_, line) => `MII${`${seed}${line}Zq8x3Lm0`.repeat(8)}`.slice(0, 64));
  return [`-----BEGIN ${kind}PRIVATE`, ' KEY-----\n', body.join('\n'), `\n-----END ${kind}PRIVATE`, ' KEY-----\n'].join(
    '',
  );
}

/** GitCommit in the real pipeline, in a scratch repository that has committed `a.txt` and `b.txt`. */
export function repository({ settings = undefined, ...options } = {}) {
  const files = { 'a.txt': 'a\n', 'b.txt': 'b\n' };
  const tools = [createGitCommitTool(settings)];
  const harness = createHarness({ tools, git: true, files, sandbox: { mode: 'off' }, ...options });
  const { workspace } = harness;
  const run = (input, runOptions) => harness.run('GitCommit', { message: MESSAGE, ...input }, runOptions);
  const state = () => workspace.sh('cat .git/HEAD; git for-each-ref; git rev-parse -q --verify HEAD; git ls-files -sv');

  return {
    ...workspace,
    runtime: harness.runtime,
    run,
    async commit(input = {}, runOptions = {}) {
      const result = await run(input, runOptions);
      expect(result.isError ? result.text : 'committed').toBe('committed');
      expect(result.data.hash).toBe(workspace.git('rev-parse', 'HEAD'));
      return result;
    },
    /** Returns the refusal's text, after checking that HEAD and the index are unchanged. */
    async refusal(input = {}, runOptions = {}) {
      const before = state();
      const { isError, text } = await run(input, runOptions);
      expect(isError ? 'refused' : text).toBe('refused');
      expect(state()).toBe(before);
      return text;
    },
    /** Logs every later git command, and returns a function that reads the log. */
    traceGit() {
      workspace.write('.git/trace', '');
      workspace.git('config', '--global', 'trace2.normalTarget', workspace.path('.git/trace'));
      return () => workspace.read('.git/trace');
    },
    hook: (name, script) => workspace.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`, 0o755),
    status: () => workspace.git('status', '--porcelain', '-uall').split('\n').filter(Boolean),
    committed: () =>
      workspace.git('show', '-z', '--name-only', '--no-renames', '--format=').split('\0').filter(Boolean),
    [Symbol.asyncDispose]: harness.close,
  };
}

/** The same in the sandbox, where there is one. It is slower, so it is kept for what the sandbox could affect. */
export const sandboxed = (options = {}) => repository({ sandbox: { mode: 'auto' }, ...options });

/** An approver that records its requests. */
export function approver(answer = () => true) {
  const requests = [];
  return {
    requests,
    approve(request) {
      requests.push(request);
      return answer(request);
    },
  };
}
