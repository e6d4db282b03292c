import { expect, test } from 'bun:test';
import { Painter } from '../../src/frontends/terminal/screen/painter.ts';

// tmux brings scrollback back when its window grows. The emulator of the other tests does not, so this reads the output.
function rowsErasedOnGrowing(finishedMeanwhile) {
  const painter = new Painter();
  const paint = (finished, height, rows) => {
    painter.resized();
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
