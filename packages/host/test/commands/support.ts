import { test } from 'bun:test';
import { spawnSync } from 'node:child_process';
import { createWorkspace, hasSandbox } from '@helve/testkit';
import { createHost } from '../../src/main.ts';

export const TEST_TIMEOUT_MS = 60_000;

/** Runs its arguments in a new session. macOS has no `setsid` program. */
export const NEW_SESSION = `perl -MPOSIX -e 'setsid() > 0 or die; exec @ARGV'`;

const canSandbox = await hasSandbox();

export const SANDBOX_MODES = canSandbox ? ['off', 'require'] : ['off'];
export const linuxSandboxTest = canSandbox && process.platform === 'linux' ? test : test.skip;

/** Creates a host in a scratch workspace. Its guard allows everything, and each call can override the confinement. */
export function createTestHost({
  sandbox = 'require',
  files = {},
  git = false,
  env = {},
  at = (space) => space.dir,
} = {}) {
  const space = createWorkspace({ files, git });
  const dir = at(space);
  const host = createHost({ workspace: dir, env: { ...space.env, ...env }, sandbox });
  const scope = host.createScope();
  const machine = ({ signal = new AbortController().signal, beforeCommand = async () => {}, ...changes } = {}) => {
    const usual = { sandboxed: sandbox !== 'off', folders: [dir], writable: true, hidden: [], network: false };
    return scope.machineFor({
      signal,
      beforeCommand,
      authorizeCommand: async () => ({ ...usual, ...changes }),
    });
  };
  return {
    space,
    host,
    scope,
    machine,
    sh: (command, { timeoutMs, ...changes } = {}) => resultOf(machine(changes).processes.shell(command, { timeoutMs })),
    async [Symbol.asyncDispose]() {
      await host.close();
      space.remove();
    },
  };
}

export async function resultOf(generator) {
  for (;;) {
    const step = await generator.next();
    if (step.done) return step.value;
  }
}

/** Returns a `sleep` command with a unique duration, and a function that counts its running processes. */
export function uniqueSleep() {
  const command = `sleep 99.${Math.floor(Math.random() * 1e12)}`;
  const lines = () => spawnSync('ps', ['-axww', '-o', 'args='], { encoding: 'utf8' }).stdout.split('\n');
  return { command, count: () => lines().filter((line) => line.trim() === command).length };
}
