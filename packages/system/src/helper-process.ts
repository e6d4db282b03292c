import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import type { Environment } from './environment.ts';
import { splitLoaderVariables } from './loader-variables.ts';

const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin';
const START_LIMIT_MS = 20_000;
const END_LIMIT_MS = 1500;

/** Starts a process of the host's own. It has its own session, so that a Ctrl-C meant for the agent passes it by. */
export function spawnHelper(
  [program = '', ...args]: string[],
  inherited: Environment,
  stdio: ('pipe' | 'ignore' | number)[],
): ChildProcess {
  const env = { ...splitLoaderVariables(inherited).plain, PATH: SYSTEM_PATH };
  const child = spawn(program, args, { cwd: '/', env, stdio, detached: true });
  // Its end is noticed by `exit` or `close`; a write to it after that is of no interest.
  child.on('error', () => {});
  for (const stream of child.stdio) stream?.on('error', () => {});
  return child;
}

/** Waits for the process to print "ready", and gives what it printed. Rejects with its errors if it ends first. */
export function untilReady(child: ChildProcess): Promise<string> {
  const timer = setTimeout(() => child.kill('SIGKILL'), START_LIMIT_MS);
  return new Promise<string>((resolve, reject) => {
    let [printed, errors] = ['', ''];
    child.stdout?.on('data', (chunk) => {
      printed += chunk;
      if (/^ready$/m.test(printed)) resolve(printed);
    });
    child.stderr?.on('data', (chunk) => {
      errors += chunk;
    });
    child.once('error', reject);
    child.once('close', () => reject(new Error(errors.trim() || `${child.spawnfile} ended without a word`)));
  }).finally(() => clearTimeout(timer));
}

/** Lets the host program end while this process lives. */
export function unref(child: ChildProcess): void {
  child.unref();
  for (const stream of child.stdio) (stream as Partial<Socket> | null)?.unref?.();
}

export const hasEnded = (child: ChildProcess): boolean =>
  child.pid === undefined || child.exitCode !== null || child.signalCode !== null;

/** Ends the process by `end`, or by force if that is slow, and waits for it. */
export async function endHelper(child: ChildProcess, end: () => void): Promise<void> {
  if (!hasEnded(child)) {
    child.ref();
    const timer = setTimeout(() => child.kill('SIGKILL'), END_LIMIT_MS);
    await new Promise((resolve) => {
      child.once('exit', resolve);
      end();
    });
    clearTimeout(timer);
  }
  for (const stream of child.stdio) stream?.destroy();
}

/** Arguments for bash to run a script of ours, deaf to start-up files and inherited functions. */
export const plainBash = (bash: string, script: string): string[] => [bash, '--norc', '-pc', script];
