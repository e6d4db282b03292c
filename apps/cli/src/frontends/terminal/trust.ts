import { proseRows } from '@helve/ui/internal';
import type { TrustRequest } from '../../setup/settings/load.ts';
import { describeTrust } from '../wording.ts';
import { DialogGate } from './dialogs/gate.ts';
import { Menu } from './dialogs/menu.ts';
import { SPINNER_MS, shorten } from './format.ts';
import { Terminal } from './screen/terminal.ts';

/** Asks whether a project's settings, or the user's settings for other programs, may take effect. */
export async function askTrust(request: TrustRequest): Promise<boolean | undefined> {
  const { title, place, introduction, warning, yes, no } = describeTrust(request);
  const terminal = new Terminal();
  const gate = new DialogGate(() => false);
  const answer = gate.ask<boolean | 'dismissed'>(
    (close) =>
      new Menu({
        title,
        tone: 'warning',
        body: (columns) => [
          ...proseRows({ text: shorten(place), tone: 'strong' }, columns),
          '',
          ...proseRows({ text: introduction }, columns),
          '',
          ...request.grants.flatMap((text) => proseRows({ text, marker: '• ' }, columns)),
          '',
          ...proseRows({ text: warning, tone: 'muted' }, columns),
        ],
        choices: [
          { label: yes, shortcut: 'y', choose: () => close(true) },
          { label: no, shortcut: 'n', choose: () => close(false) },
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
