import { expect, test } from 'bun:test';
import { notification, setTitle } from '../../src/frontends/terminal/screen/window.ts';
import { Attention } from '../../src/frontends/terminal/status/attention.ts';

test('notifies once, and only a user who has stopped pressing keys', () => {
  const sent = [];
  let now = 0;
  const attention = new Attention(
    '/code/app',
    (text) => sent.push([now, text]),
    () => now,
  );
  const timeline = {
    0: 'working',
    1: 'idle',
    2: 'working',
    3: 'asking',
    6: 'asking',
    7: 'asking',
    8: 'working',
    20: 'idle',
    30: 'idle',
  };
  for (const [second, state] of Object.entries(timeline)) {
    now = second * 1000;
    attention.update(state);
  }
  attention.update('working');
  attention.keyPressed();
  attention.update('idle');
  expect(sent).toEqual([
    [6000, 'Helve needs your answer in app'],
    [20_000, 'Helve is waiting for you in app'],
  ]);
});

test.each([
  [{ TERM: 'xterm-256color' }, '\x07'],
  [{ TERM_PROGRAM: 'iTerm.app' }, '\x1b]9;Hi\x1b\\'],
  [{ TERM_PROGRAM: 'iTerm.app', TMUX: 'x' }, '\x07'],
  [{ TERM: 'xterm-kitty' }, '\x1b]99;;Hi\x1b\\'],
])('notifies in %j', (env, output) => expect(notification('Hi', env)).toBe(output));

test('a folder’s name cannot end the title', () => {
  expect(setTitle('a\x07\x1b\\\x9c\nb').slice(1, -2)).not.toMatch(/\p{Cc}/u);
});
