import { PERMISSION_MODES, type PermissionMode } from '@helve/policy';
import { Pairs } from '../Pairs.tsx';
import type { CommandContext } from './command.ts';

const MODES: Record<PermissionMode, string> = {
  default: 'asks before edits, and commands that change things',
  acceptEdits: 'edits in the project run unasked',
  auto: 'edits and sandboxed commands run unasked',
  plan: 'changes nothing',
  dontAsk: 'refuses what it would have asked about',
  bypassPermissions: 'asks about nothing',
};
const CYCLE: readonly PermissionMode[] = ['default', 'acceptEdits', 'auto', 'plan'];

/** Shift+Tab comes back to the mode that the program started in, but never reaches `bypassPermissions` otherwise. */
export function nextMode(mode: PermissionMode, first: PermissionMode): PermissionMode {
  const cycle = CYCLE.includes(first) ? CYCLE : [...CYCLE, first];
  return cycle[cycle.indexOf(mode) + 1] ?? 'default';
}

export async function showPermissions(
  { agent: { runtime }, transcript }: CommandContext,
  named: string,
): Promise<void> {
  if (named) {
    const mode = PERMISSION_MODES.find((each) => each === named);
    if (!mode) throw new Error(`There is no mode called ${named}. Use one of ${PERMISSION_MODES.join(', ')}.`);
    runtime.mode = mode;
    return transcript.notice(`The mode is now ${mode}: ${MODES[mode]}.`);
  }
  const sandbox = await runtime.sandboxStatus();
  const listed = (rules: readonly string[]): string => rules.join('\n') || 'none';
  const pairs = [
    ['Mode', `${runtime.mode}: ${MODES[runtime.mode]}`],
    ['Sandbox', sandbox.kind === 'unavailable' ? `unavailable: ${sandbox.reason} ${sandbox.remedy}` : sandbox.kind],
    ['Allow', listed(runtime.rules.allow)],
    ['Ask', listed(runtime.rules.ask)],
    ['Deny', listed(runtime.rules.deny)],
    ['Unsandboxed', listed(runtime.rules.excludedCommands)],
  ] as const;
  transcript.show(<Pairs pairs={pairs} />);
}
