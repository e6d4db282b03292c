import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import type { Environment } from './environment.ts';
import { splitLoaderVariables } from './loader-variables.ts';
import { SYSTEM_PATH } from './programs.ts';

const START_TIMEOUT_MS = 20_000;
const STOP_TIMEOUT_MS = 1500;

/** Starts a process that Helve itself needs. It gets its own session, so it does not receive the terminal's Ctrl-C. */
export function spawnHelper(
  [program = '', ...args]: string[],
  inherited: Environment,
  stdio: ('pipe' | 'ignore' | number)[],
): ChildProcess {
  const env = { ...splitLoaderVariables(inherited).plain, PATH: SYSTEM_PATH };
  const child = spawn(program, args, { cwd: '/', env, stdio, detached: true });
  // Callers learn of a failure from `exit` or `close`. A later write error would only repeat it.
  child.on('error', () => {});
  for (const stream of child.stdio) stream?.on('error', () => {});
  return child;
}

/** Resolves with the output once the process prints "ready". Rejects with its error output if it exits first. */
export function waitUntilReady(child: ChildProcess): Promise<string> {
  let timer: NodeJS.Timeout;
  return new Promise<string>((resolve, reject) => {
    // The streams stay open for as long as a descendant hangs, so this cannot wait for `close`.
    timer = setTimeout(() => {
      child.kill('SIGKILL');
      reject(new Error(`${child.spawnfile} did not start within ${START_TIMEOUT_MS / 1000} seconds`));
    }, START_TIMEOUT_MS);
    let [printed, errors] = ['', ''];
    child.stdout?.on('data', (chunk) => {
      printed += chunk;
      if (/^ready$/m.test(printed)) resolve(printed);
    });
    child.stderr?.on('data', (chunk) => {
      errors += chunk;
    });
    child.once('error', reject);
    child.once('close', () => reject(new Error(errors.trim() || `${child.spawnfile} exited without a message`)));
  }).finally(() => clearTimeout(timer));
}

/** Lets this program exit while the helper is still running. */
export function unrefHelper(child: ChildProcess): void {
  child.unref();
  for (const stream of child.stdio) (stream as Partial<Socket> | null)?.unref?.();
}

export const hasExited = (child: ChildProcess): boolean =>
  child.pid === undefined || child.exitCode !== null || child.signalCode !== null;

/** Calls `stop` and waits for the helper to exit. It is killed if that takes too long. */
export async function stopHelper(child: ChildProcess, stop: () => void): Promise<void> {
  if (!hasExited(child)) {
    child.ref();
    const timer = setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS);
    await new Promise((resolve) => {
      child.once('exit', resolve);
      stop();
    });
    clearTimeout(timer);
  }
  for (const stream of child.stdio) stream?.destroy();
}

/** The arguments that make bash run a script while ignoring start-up files and inherited functions. */
export const isolatedBash = (bash: string, script: string): string[] => [bash, '--norc', '-pc', script];
