import { describe, expect, test } from 'bun:test';
import { stripVTControlCharacters } from 'node:util';
import { until } from '@helve/testkit';
import * as fc from 'fast-check';
import { approvalDialog } from '../../src/frontends/terminal/dialogs/approval.ts';
import { DialogGate } from '../../src/frontends/terminal/dialogs/gate.ts';
import { questionDialog } from '../../src/frontends/terminal/dialogs/question.ts';
import { CallPresenter } from '../../src/frontends/terminal/transcript/call-presenter.tsx';

const SIZE = { columns: 59, rows: 22 };
const key = (name) => (name.length === 1 ? { name: 'text', text: name } : { name, text: '' });
const presenter = new CallPresenter({ tools: [], workspace: '/w' }, 'Deploy', {});
const approval = (fields = {}) =>
  approvalDialog(
    { kind: 'call', reasons: ['It deploys.'], suggestions: [{ list: 'allow', rule: 'Deploy' }], ...fields },
    presenter,
  );

function outcomeOf(make, keys) {
  let outcome = 'open';
  const dialog = make((given) => {
    outcome = given;
  });
  for (const name of keys.split(' ')) dialog.press(name === 'space' ? key(' ') : key(name), false);
  return outcome;
}

describe('an approval', () => {
  test.each([
    ['enter', { allow: true }],
    ['y', { allow: true }],
    ['2', { allow: true, always: true }],
    ['escape', { allow: false }],
    ['n enter', { allow: false }],
    ['3 y 1 enter', { allow: false, reason: 'y1' }],
  ])('takes %s', (keys, outcome) => expect(outcomeOf(approval(), keys)).toEqual(outcome));

  test('does not override a failed check on Enter alone', () => {
    expect(outcomeOf(approval({ kind: 'override' }), 'enter')).toEqual({ allow: false });
  });

  test('does not discard work on Enter alone', () => {
    expect(outcomeOf(approval({ isDangerous: true }), 'enter')).toEqual({ allow: false });
  });

  test('fits the screen and keeps its choices visible, for any content', async () => {
    const sizes = fc.record({ columns: fc.integer({ min: 40, max: 200 }), rows: fc.integer({ min: 12, max: 50 }) });
    await fc.assert(
      fc.property(sizes, fc.nat(300), fc.nat(40), fc.nat(400), (size, lines, reasons, ruleLength) => {
        const dialog = approval({
          preview: { text: 'line\n'.repeat(lines) },
          reasons: Array(reasons).fill('A reason.'),
          suggestions: [{ list: 'allow', rule: `Bash(${'x'.repeat(ruleLength)})` }],
        })(() => {});
        const rows = dialog.rows(size, true).map(stripVTControlCharacters);
        expect(rows.length).toBeLessThanOrEqual(size.rows);
        expect(rows).toContain('❯ 1 Yes');
      }),
      { seed: 6, numRuns: 50 },
    );
  });
});

describe('a question', () => {
  const question = { text: 'Which?', choices: [{ label: 'A' }, { label: 'B' }] };
  test.each([
    [question, 'down enter', ['B']],
    [question, '3 h i enter', ['hi']],
    [question, '3 enter', 'open'],
    [question, 'escape', undefined],
    [{ text: 'Name?' }, '1 2 enter', ['12']],
    [{ ...question, multiple: true }, '2 up space enter', ['A', 'B']],
    [{ ...question, multiple: true }, '1 3 c enter', ['A', 'c']],
  ])('%#: takes its keys', (asked, keys, answers) => expect(outcomeOf(questionDialog(asked), keys)).toEqual(answers));
});

describe('the gate', () => {
  function gateWith({ isTyping }) {
    let now = 0;
    const gate = new DialogGate(
      () => isTyping,
      () => now,
    );
    /** Lets time pass, and says whether a dialog is then on the screen. */
    const wait = (ms) => {
      now += ms;
      return gate.rows(SIZE) !== undefined;
    };
    return { gate, wait };
  }

  test("a command's dialog waits until the user stops typing a message", async () => {
    const { gate, wait } = gateWith({ isTyping: true });
    gate.press(key('a'));
    const answer = gate.open(approval());
    expect([wait(0), gate.press(key('1'))]).toEqual([false, false]);
    wait(1000);
    await until(() => gate.isOpen);
    gate.press(key('escape'));
    expect(await answer).toEqual({ allow: false });
    void gate.open(approval());
    expect(gate.isOpen).toBe(true);
  });

  test('sends keys to the input until the question has been visible for a moment', async () => {
    const { gate, wait } = gateWith({ isTyping: false });
    const answer = gate.ask(approval());
    expect(wait(0)).toBe(true);
    wait(100);
    expect(gate.press(key('enter'))).toBe(false);
    expect([wait(100), wait(300), wait(200)]).toEqual([false, true, true]);
    expect(gate.press(key('enter'))).toBe(true);
    expect(await answer).toEqual({ allow: true });
  });

  test('is never answered by a key that is held down', () => {
    const { gate, wait } = gateWith({ isTyping: false });
    gate.ask(approval());
    for (let repeat = 0; repeat < 200; repeat++) {
      wait(30);
      expect(gate.press(key('enter'))).toBe(false);
    }
  });

  test('hides the question when the user continues a message', () => {
    const { gate, wait } = gateWith({ isTyping: true });
    gate.ask(approval());
    wait(0);
    wait(5000);
    for (const name of ['y', 'e', 's', 'enter']) expect([gate.press(key(name)), wait(600)]).toEqual([false, false]);
    expect(gate.hasQuestion).toBe(true);
  });

  test('withdraws a question on abort', async () => {
    const { gate, wait } = gateWith({ isTyping: false });
    const controller = new AbortController();
    const answer = gate.ask(approval(), controller.signal);
    controller.abort();
    expect([await answer, wait(0)]).toEqual([undefined, false]);
  });
});

test('choices use the rows that a short question does not need, and show when there are more', () => {
  const choices = Array.from({ length: 8 }, (_, at) => ({ label: `Option ${at}`, description: 'word '.repeat(12) }));
  const dialog = questionDialog({ text: 'Which?', choices })(() => {});
  const shown = (rows) => dialog.rows({ ...SIZE, rows }, true).map(stripVTControlCharacters);
  expect(shown(22).at(-2)).toContain('Something else');
  expect(shown(12)).toHaveLength(12);
  expect(shown(12).at(-2)).toBe('  ↑/↓ 1 of 9');
});
