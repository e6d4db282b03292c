import { afterEach, beforeEach, expect, jest, spyOn, test } from 'bun:test';
import { FRAME_MS, Terminal } from '../../src/frontends/terminal/screen/terminal.ts';

let terminal = new Terminal();
let frames = 0;

beforeEach(() => {
  jest.useFakeTimers();
  spyOn(process.stdout, 'write').mockReturnValue(true);
  spyOn(process.stdin, 'resume').mockReturnThis();
  process.stdin.setRawMode ??= () => {};
  spyOn(process.stdin, 'setRawMode').mockReturnThis();
  frames = 0;
  terminal = new Terminal();
  terminal.open({ frame: () => ({ live: [`frame ${++frames}`] }), press() {} });
});

afterEach(() => {
  terminal.close();
  jest.restoreAllMocks();
  jest.useRealTimers();
});

test('a key does not wait for a frame that is already scheduled', () => {
  terminal.refresh();
  process.stdin.emit('data', 'a');
  jest.advanceTimersByTime(1);
  expect(frames).toBe(2);
});

test('nothing is drawn during a resize, even for a key', () => {
  process.stdout.emit('resize');
  process.stdin.emit('data', 'a');
  terminal.refresh();
  jest.advanceTimersByTime(2 * FRAME_MS);
  expect(frames).toBe(1);
  jest.advanceTimersByTime(1000);
  expect(frames).toBe(2);
});
