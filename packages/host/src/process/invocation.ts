import { type Environment, isolatedBash, requireProgram, splitLoaderVariables } from '@helve/system';
import { programScript, RUN_SCRIPT, SCRIPT_VARIABLE, shellScript } from './scripts.ts';

export type Task = { shell: string } | { argv: readonly string[]; input?: string | Uint8Array; env?: Environment };

interface Invocation {
  argv: string[];
  env: Environment;
}

/** A shell receives its command on standard input, which has no size limit, unlike an argument. */
export const inputOf = (task: Task): string | Uint8Array | undefined => ('shell' in task ? task.shell : task.input);

/** A program is also started through bash, which sets its mark and changes to its folder inside the sandbox. */
export function invocationOf(
  task: Task,
  context: { bash: string; mark: string; cwd: string; env: Environment },
): Invocation {
  const env = 'shell' in task ? context.env : { ...context.env, ...task.env };
  const { plain, loader } = splitLoaderVariables(env);
  const options = {
    mark: context.mark,
    cwd: context.cwd,
    exports: loader,
    unsets: 'LC_ALL' in plain ? [] : ['LC_ALL'],
  };
  // Without this, each program that enters the sandbox spends a third of its time loading the user's locale.
  plain.LC_ALL ??= 'C';
  if ('shell' in task) {
    const argv = [context.bash, '--norc', '-c', RUN_SCRIPT, 'bash'];
    return { argv, env: { ...plain, [SCRIPT_VARIABLE]: shellScript(options) } };
  }
  const [name = '', ...args] = task.argv;
  const argv = [...isolatedBash(context.bash, RUN_SCRIPT), 'bash', requireProgram(name, env, context.cwd), ...args];
  return { argv, env: { ...plain, [SCRIPT_VARIABLE]: programScript(options) } };
}
