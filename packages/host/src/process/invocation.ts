import { requireProgram } from '@helve/sandbox';
import type { Environment } from '@helve/system';
import { isolatedBash, splitLoaderVariables } from '@helve/system';
import { programScript, RUN_SCRIPT, SCRIPT_VARIABLE, shellScript } from './scripts.ts';

export type Task = { shell: string } | { argv: readonly string[]; input?: string | Uint8Array; env?: Environment };

interface Invocation {
  argv: string[];
  env: Environment;
}

/** A shell gets its text on standard input, which has no size limit. */
export const inputOf = (task: Task): string | Uint8Array | undefined => ('shell' in task ? task.shell : task.input);

/** A program goes through bash too, which marks it and enters its folder from inside the sandbox. */
export function invocationOf(
  task: Task,
  at: { bash: string; mark: string; cwd: string; env: Environment },
): Invocation {
  const env = 'shell' in task ? at.env : { ...at.env, ...task.env };
  const { plain, loader } = splitLoaderVariables(env);
  const setting = { mark: at.mark, cwd: at.cwd, exports: loader, unsets: 'LC_ALL' in plain ? [] : ['LC_ALL'] };
  // Each program on the way into the sandbox would spend a third of its time loading the user's locale.
  plain.LC_ALL ??= 'C';
  if ('shell' in task) {
    const argv = [at.bash, '--norc', '-c', RUN_SCRIPT, 'bash'];
    return { argv, env: { ...plain, [SCRIPT_VARIABLE]: shellScript(setting) } };
  }
  const [name = '', ...args] = task.argv;
  const argv = [...isolatedBash(at.bash, RUN_SCRIPT), 'bash', requireProgram(name, env, at.cwd), ...args];
  return { argv, env: { ...plain, [SCRIPT_VARIABLE]: programScript(setting) } };
}
