import { expect, test } from 'bun:test';
import { Activity } from '../../src/frontends/terminal/status/activity.ts';

test('a call that is still arriving shows how much of it has come', () => {
  const activity = new Activity();
  activity.apply({ type: 'tool_input', name: 'Write', length: 12_345 });
  expect(activity.rows(80, false)[0]).toContain('Preparing Write (12,345 characters)');
});

test('offers Esc only for work that it can stop', () => {
  const [undo, turn] = [new Activity(), Object.assign(new Activity(), { isInterruptible: true })];
  expect(undo.rows(80, false)[0]).not.toContain('Esc');
  expect(turn.rows(80, false)[0]).toContain('Esc to interrupt');
  undo.interrupt();
  turn.interrupt();
  expect(undo.rows(80, false)[0]).toContain('cannot be interrupted');
  expect(turn.rows(80, false)[0]).toContain('Stopping');
});
