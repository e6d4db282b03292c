import { draw, Prose } from '@helve/ui';
import { Box } from 'ink';
import type { ReactNode } from 'react';
import type { TrustRequest } from '../../setup/settings/load.ts';
import { DialogGate } from './dialogs/gate.ts';
import { Menu } from './dialogs/menu.ts';
import { SPINNER_MS, shorten } from './format.ts';
import { Terminal } from './screen/terminal.ts';

/** Asks whether a project's settings, or the user's settings for other programs, may take effect. */
export async function askTrust(request: TrustRequest): Promise<boolean | undefined> {
  const terminal = new Terminal();
  const gate = new DialogGate(() => false);
  const answer = gate.ask<boolean | 'dismissed'>(
    (close) =>
      new Menu({
        title: request.workspace ? 'Trust this project?' : 'Use your Claude Code set-up in Helve too?',
        tone: 'warning',
        body: (columns) => draw(<Grants {...request} />, columns),
        choices: [
          { label: 'Yes, use its settings', shortcut: 'y', choose: () => close(true) },
          {
            label: request.changed ? 'No, keep what I accepted before' : 'No, continue without them',
            shortcut: 'n',
            choose: () => close(false),
          },
        ],
        selected: 1,
        hint: `Enter to choose · ${request.workspace ? '' : 'Esc to decide later · '}Ctrl+C to exit`,
        cancel: () => close('dismissed'),
      }),
  );
  terminal.open({
    frame: (size) => ({ live: ['', ...(gate.rows({ ...size, rows: size.rows - 1 }) ?? [])], refreshInMs: SPINNER_MS }),
    press: (key) => {
      if (!gate.press(key) && key.name === 'ctrl+c') process.exit(130);
    },
  });
  try {
    const choice = await answer;
    return typeof choice === 'boolean' ? choice : undefined;
  } finally {
    terminal.close();
  }
}

function Grants({ workspace, changed, grants }: TrustRequest): ReactNode {
  return (
    <Box flexDirection="column" gap={1}>
      <Prose text={workspace ? shorten(workspace) : 'Your home folder, for every project'} tone="strong" />
      <Prose text={changed ? 'These settings have changed since you last accepted any:' : 'Its settings contain:'} />
      <Box flexDirection="column">
        {grants.map((grant) => (
          <Prose key={grant} text={grant} marker="• " />
        ))}
      </Box>
      <Prose text="These can run programs as you. Say yes only if you trust whoever wrote them." tone="muted" />
    </Box>
  );
}
