import type { Restoration } from '@helve/checkpoint';
import type { Agent } from '../agent/types.ts';

const FLAGS = { undo: ['--dry-run', '--force', '--rest'], redo: ['--dry-run', '--force'] };

/**
 * Runs `/undo`. If the turn changed files that its commands did not name, `chooseFilesToKeep` is asked first. It returns
 * undefined if the user cancels, and so does this function.
 */
export async function runUndo(
  agent: Agent,
  argument: string,
  chooseFilesToKeep: (unnamed: string[]) => Promise<string[] | undefined>,
): Promise<Restoration | undefined> {
  const options = parseFlags('undo', argument);
  const plan = await agent.undo({ ...options, dryRun: true });
  if (options.dryRun) return plan;
  const keep = options.rest || !plan.unnamed?.length ? [] : await chooseFilesToKeep(plan.unnamed);
  return keep && agent.undo({ ...options, keep });
}

export const runRedo = (agent: Agent, argument: string): Promise<Restoration> =>
  agent.redo(parseFlags('redo', argument));

function parseFlags(command: keyof typeof FLAGS, argument: string): Record<'dryRun' | 'force' | 'rest', boolean> {
  const known = FLAGS[command];
  const flags = argument.split(/\s+/).filter(Boolean);
  if (flags.some((flag) => !known.includes(flag)))
    throw new Error(`/${command} takes only ${known.join(', ')}. Repeat it for more turns.`);
  return { dryRun: flags.includes('--dry-run'), force: flags.includes('--force'), rest: flags.includes('--rest') };
}
