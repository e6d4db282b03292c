import type { PermissionMode } from '@helve/policy';
import type { BashData } from '@helve/tool-bash';
import type { DialogFactory } from '../dialogs/dialog.ts';
import { Menu } from '../dialogs/menu.ts';
import type { CommandContext } from './command.ts';

/** The other modes refuse to run a command outside the sandbox. */
const MODES_THAT_ASK: readonly PermissionMode[] = ['default', 'acceptEdits', 'auto'];

/** Runs the user's own command. If the sandbox got in its way, offers to run it again outside. */
export async function runShell({ agent, dialogs, showEvents }: CommandContext, command: string): Promise<void> {
  let hint: string | undefined;
  let signal: AbortSignal | undefined;
  await showEvents(async function* (controls) {
    signal = controls.signal;
    for await (const event of agent.runTool('Bash', { command }, controls)) {
      const data = event.type === 'result' ? (event.result.data as BashData | undefined) : undefined;
      if (data?.kind === 'finished') hint = data.sandboxHint;
      yield event;
    }
  });
  if (!hint || !MODES_THAT_ASK.includes(agent.mode) || !(await dialogs.ask(runOutsideDialog, signal))) return;
  await showEvents((controls) => agent.runTool('Bash', { command, dangerouslyDisableSandbox: true }, controls));
}

const runOutsideDialog: DialogFactory<boolean> = (close) =>
  new Menu({
    title: 'Run it again outside the sandbox?',
    tone: 'warning',
    choices: [
      { label: 'Yes, the whole line', shortcut: 'y', choose: () => close(true) },
      { label: 'No', shortcut: 'n', choose: () => close(false) },
    ],
    hint: 'Enter to choose · Esc to refuse',
    cancel: () => close(false),
  });
