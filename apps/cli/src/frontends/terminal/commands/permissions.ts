import { PERMISSION_MODES, type PermissionMode } from '@helve/policy';
import type { CommandContext } from './command.ts';

const MODES: Record<PermissionMode, string> = {
  default: 'asks before edits, and commands that change things',
  acceptEdits: 'edits project files without asking',
  auto: 'runs edits and sandboxed commands without asking',
  plan: 'changes nothing',
  dontAsk: 'refuses what it would have asked about',
  bypassPermissions: 'never asks',
};
const CYCLE: readonly PermissionMode[] = ['default', 'acceptEdits', 'auto', 'plan'];

export const describeMode = (mode: PermissionMode): string => `The mode is now ${mode}: ${MODES[mode]}.`;

/** The mode that Shift+Tab selects. The cycle includes `dontAsk` or `bypassPermissions` only if the program started in it. */
export function nextMode(mode: PermissionMode, first: PermissionMode): PermissionMode {
  const cycle = CYCLE.includes(first) ? CYCLE : [...CYCLE, first];
  return cycle[cycle.indexOf(mode) + 1] ?? 'default';
}

export async function showPermissions({ agent, transcript }: CommandContext, named: string): Promise<void> {
  if (named) {
    const mode = PERMISSION_MODES.find((each) => each === named);
    if (!mode) throw new Error(`There is no mode called ${named}. Use one of ${PERMISSION_MODES.join(', ')}.`);
    agent.mode = mode;
    return transcript.notice(describeMode(mode));
  }
  const sandbox = await agent.sandboxStatus();
  const listed = (rules: readonly string[]): string => rules.join('\n') || 'none';
  const entries = [
    ['Mode', `${agent.mode}: ${MODES[agent.mode]}`],
    ['Sandbox', sandbox.kind === 'unavailable' ? `unavailable: ${sandbox.reason} ${sandbox.remedy}` : sandbox.kind],
    ['Allow', listed(agent.rules.allow)],
    ['Ask', listed(agent.rules.ask)],
    ['Deny', listed(agent.rules.deny)],
    ['Unsandboxed', listed(agent.rules.excludedCommands)],
  ] as const;
  transcript.showDefinitions(entries);
}
