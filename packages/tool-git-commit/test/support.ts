import { expect } from 'bun:test';
import { createCheckpoints } from '@helve/checkpoint';
import { textOf } from '@helve/core';
import { createRuntime } from '@helve/runtime';
import { createHarness, createWorkspace } from '@helve/testkit';
import { bashTool } from '@helve/tool-bash';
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
  return withHelpers(createHarness({ tools, git: true, files, sandbox: { mode: 'off' }, ...options }));
}

/** Twenty numbered lines, of which some are replaced. */
export const numbered = (replaced = {}) =>
  Array.from({ length: 20 }, (_, at) => `${replaced[at + 1] ?? `line ${at + 1}.`}\n`).join('');

/** A repository in which a conversation (`agent`) works beside the user (`sh`), and more can be started. */
export function shared({
  files = { 'a.txt': numbered(), 'b.txt': 'b\n' },
  permissions = { allow: ['GitCommit', 'Bash'] },
  sandbox = { mode: 'off' },
  limits = {},
} = {}) {
  const workspace = createWorkspace({ files, git: true });
  const { dir, env } = workspace;

  function conversation(id, remove = () => {}) {
    const checkpoints = createCheckpoints({ workspace: dir, directory: workspace.path('../store'), limits });
    checkpoints.beginTurn({ label: 'Work', conversation: id });
    const tools = [createGitCommitTool(), bashTool];
    const runtime = createRuntime({ tools, cwd: dir, env, permissions, checkpoints, sandbox });
    const run = async (name, input, options = {}) => {
      const result = await runtime.run({ name, input }, options);
      return { ...result, text: textOf(result) };
    };
    const close = async () => {
      await runtime.close();
      await checkpoints.close();
      remove();
    };
    const show = (name) => workspace.sh(`git show ${name}; echo .`).slice(0, -1);
    return {
      ...withHelpers({ workspace, runtime, run, close }),
      checkpoints,
      conversation,
      agent: async (command) =>
        expect(await run('Bash', { command }, { approve: () => true })).toMatchObject({ isError: false }),
      versions: () => ({ head: show('HEAD:a.txt'), index: show(':a.txt'), disk: workspace.read('a.txt') }),
    };
  }
  return conversation('one', workspace.remove);
}

function withHelpers(harness) {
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
