// Measures, in a pseudo-terminal, how soon the terminal accepts input and how quickly a key appears.
import type { Workspace } from '@helve/testkit';
import { HELVE_BINARY } from './agents.ts';
import { type Measurements, medianOf, millisecondsOf } from './run.ts';
import { withConversation } from './scale.ts';

/** Letters that the screen never shows by itself. */
const KEYS = 'αβγδεζηθικλμνξο';
const BRACKETED_PASTE_ON = '\x1b[?2004h';

async function type(workspace: Workspace, flags: string[]): Promise<{ ready: number; key: number }> {
  let awaited = { text: BRACKETED_PASTE_ON, ...Promise.withResolvers<void>() };
  const startedAt = performance.now();
  const child = Bun.spawn([HELVE_BINARY, ...flags], {
    cwd: workspace.dir,
    env: { ...workspace.env, TERM: 'xterm-256color' },
    terminal: {
      cols: 100,
      rows: 30,
      data: (_, bytes) => Buffer.from(bytes).includes(awaited.text) && awaited.resolve(),
    },
    onExit: () => awaited.reject(new Error('The terminal exited early.')),
  });
  const press = (text: string): Promise<number> => {
    awaited = { text, ...Promise.withResolvers<void>() };
    return millisecondsOf(() => {
      child.terminal?.write(text);
      return awaited.promise;
    });
  };

  // Bracketed paste is enabled together with raw mode, so from then on keys are shown by Helve and not by the
  // terminal's echo.
  await awaited.promise;
  await press('ω');
  const ready = performance.now() - startedAt;
  const key = await medianOf(KEYS.length, (index) => Bun.sleep(100).then(() => press(KEYS.charAt(index))));
  child.kill();
  await child.exited;
  return { ready, key };
}

export async function screen(): Promise<Measurements> {
  using fresh = await withConversation(0, 0);
  using old = await withConversation(1000, 120);
  const [first, later] = [await type(fresh, []), await type(old, ['--continue'])];
  return {
    'First key shown, ms from the start': first.ready,
    'A key, ms': first.key,
    'A key after 2,000 messages, ms': later.key,
  };
}
