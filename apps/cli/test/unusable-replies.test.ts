import { expect, test } from 'bun:test';
import { toolUse } from '@helve/testkit';
import { RepetitionDetector } from '../src/agent/repetition.ts';
import { hasTextCall } from '../src/agent/text-call.ts';
import { createProject, historyOf } from './support/cli.ts';

/** Each letter is one step. Returns `.` for no reaction, `w` for a warning and `!` for a stop. */
function reactionsTo(steps, { durationMs = 5, isError = false, resultOf = () => 'same' } = {}) {
  const detector = new RepetitionDetector();
  let reactions = '';
  try {
    for (const [index, command] of [...steps].entries()) {
      const calls = [{ name: 'Bash', input: { command, description: `Try ${index}` } }];
      reactions += detector.add({ calls, results: [{ content: resultOf(index), isError }], durationMs }) ? 'w' : '.';
    }
    return reactions;
  } catch {
    return `${reactions}!`;
  }
}

test.each([
  ['aaaaaaa', '..w..!'],
  ['xababababababab', '......w.....!'],
  ['aabaacaadaae', '............'],
  ['abcdefgabcdefg', '..............'],
])('the steps %s cause %s', (steps, expected) => expect(reactionsTo(steps)).toBe(expected));

test('polling is not a loop if it makes progress or waits, but a repeated timeout is', () => {
  expect(reactionsTo('aaaaaaa', { resultOf: String })).toBe('.......');
  expect(reactionsTo('aaaaaaa', { durationMs: 30_000 })).toBe('.......');
  expect(reactionsTo('aaaaaaa', { durationMs: 30_000, isError: true })).toBe('..w..!');
});

test.each([
  ['<tool_call>\n{"name": "Bash", "arguments": {"command": "ls"}}\n</tool_call>', true],
  ['I will look.\n<function=Bash>\n<parameter=command>ls</parameter>\n</function>', true],
  ['[TOOL_CALLS]Bash[ARGS]{"command": "ls"}', true],
  ['Listing:\n```json\n{\n  "name": "Bash",\n  "parameters": {"command": "ls"}\n}\n```', true],
  ['[Bash(command="ls")]', true],
  ['The parser now accepts `<tool_call>` for Bash.', false],
  ['Bash calls look like this:\n```\n<function=Bash>\n```\nThat is all.', false],
  ['{"name": "left-pad", "input": {}}', false],
  ['Add the rule Bash(npm test)', false],
])('%j is a call written as text: %p', (text, expected) =>
  expect(hasTextCall(text, [{ name: 'Bash' }])).toBe(expected),
);

test('neither a text call nor a reply that failed the schema check runs or becomes the answer', async () => {
  await using project = await createProject();
  const agent = project.start(['-p', 'Go.', '--allowedTools', 'Bash']);
  const second = await agent.answer((exchange) => exchange.reply('<function=Bash>touch ran</function>'));
  expect(historyOf(second)).toContain('You wrote a tool call as text');
  const calls = [toolUse('Bash', { command: 'touch ran' }), toolUse('Bash', { command: 'touch too' })];
  const third = await agent.answer((exchange) => exchange.reply(calls, { stopReason: 'schema_enforcement_failed' }));
  expect(historyOf(third)).toContain('none of its calls ran');
  expect(await agent.finish('Done.')).toMatchObject({ code: 0, stdout: 'Done.\n' });
  expect(project.workspace.exists('ran')).toBe(false);
}, 60_000);

test('a model in a loop is warned, and then stopped with the cause', async () => {
  const histories = [];
  await using project = await createProject({
    respond(exchange) {
      histories.push(historyOf(exchange));
      exchange.reply([toolUse('Read', { file_path: 'missing.txt' })]);
    },
  });
  expect(await project.run(['-p', 'Go.'])).toMatchObject({ code: 1, stderr: expect.stringContaining('in a loop') });
  expect(histories.map((history) => history.includes('same calls 3 times'))).toEqual([
    false,
    false,
    false,
    true,
    true,
    true,
  ]);
}, 60_000);
