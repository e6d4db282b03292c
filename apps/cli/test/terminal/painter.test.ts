import { expect, test } from 'bun:test';
import { Terminal } from '@xterm/headless';
import * as fc from 'fast-check';
import { CURSOR, IN_TRANSIT_MS, Painter } from '../../src/frontends/terminal/screen/painter.ts';

// tmux brings scrollback back when its window grows. The emulator of the other tests does not, so this reads the output.
function rowsErasedOnGrowing(finishedMeanwhile) {
  const painter = new Painter();
  const paint = (finished, height, rows) => {
    painter.resized({ columns: 80, rows });
    return painter.paint(finished, Array(height).fill('row'), { columns: 80, rows });
  };
  paint([], 30, 50);
  paint(finishedMeanwhile, 9, 10);
  return Number(/\[(\d+)A/.exec(paint([], 30, 50))[1]) + 1;
}

test('live rows that a small window pushed into scrollback are erased when it grows', () => {
  expect(rowsErasedOnGrowing([])).toBe(20 + 9);
});

test('those rows are not erased once more of the transcript has been printed', () => {
  expect(rowsErasedOnGrowing(['kept'])).toBe(9);
});

/** A painter and an emulated terminal, with the clock and the order of events under the test's control. */
function createWindow() {
  const emulator = new Terminal({ cols: 120, rows: 30, allowProposedApi: true });
  let now = 0;
  let size = { columns: 120, rows: 30 };
  const painter = new Painter(() => now);
  return {
    paint(finished, reply = 'live') {
      const live = ['', ...[reply, 'status'].map((text) => text.padEnd(size.columns - 1, '.')), `input${CURSOR}`];
      return new Promise((resolve) => emulator.write(painter.paint(finished, live, size), resolve));
    },
    wait: () => (now += IN_TRANSIT_MS),
    resize: (columns) => emulator.resize(columns, 30),
    report(columns) {
      size = { columns, rows: 30 };
      painter.resized(size);
    },
    words() {
      const { active } = emulator.buffer;
      const lines = Array.from({ length: active.length }, (_, at) => active.getLine(at).translateToString());
      return lines.join(' ').match(/\w+/g);
    },
  };
}

test('a resize leaves no stale row', async () => {
  const window = createWindow();
  await window.paint(['one', 'two']);
  window.wait();
  window.resize(50);
  window.report(50);
  await window.paint([]);
  expect(window.words()).toEqual(['one', 'two', 'live', 'status', 'input']);
});

test('finished output survives a frame that crosses a resize', async () => {
  const window = createWindow();
  await window.paint(['one', 'two']);
  window.wait();
  window.resize(50);
  await window.paint(['three']);
  window.report(50);
  await window.paint([]);
  expect(window.words().filter((word) => /one|two|three/.test(word))).toEqual(['one', 'two', 'three']);
});

test('finished output survives a drag, whichever frames cross it and whichever sizes are reported', async () => {
  const frame = fc.record({ prints: fc.boolean(), changes: fc.boolean(), isReported: fc.boolean() });
  const step = fc.tuple(fc.integer({ min: 25, max: 160 }), fc.option(frame, { freq: 2 }));
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 4 }), async (steps) => {
      const window = createWindow();
      const printed = ['kept'];
      let reply = 'live';
      await window.paint(printed);
      window.wait();
      const reports = [];
      for (const [at, [columns, crossing]] of steps.entries()) {
        window.resize(columns);
        if (crossing?.isReported || at === steps.length - 1) reports.push(columns);
        if (crossing?.prints) printed.push(`kept${at}`);
        if (crossing?.changes) reply = `live${at}`;
        if (crossing) await window.paint(crossing.prints ? printed.slice(-1) : [], reply);
      }
      for (const columns of reports) window.report(columns);
      await window.paint([]);
      expect(window.words().filter((word) => word.startsWith('kept'))).toEqual(printed);
    }),
    { seed: 3, numRuns: 100 },
  );
});
