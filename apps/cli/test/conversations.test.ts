import { expect, setDefaultTimeout, test } from 'bun:test';
import fs from 'node:fs';
import path from 'node:path';
import { readJsonLines } from '@helve/system';
import { toolUse, until } from '@helve/testkit';
import * as fc from 'fast-check';
import { FileJournal } from '../src/agent/conversation/journal.ts';
import { ModelContext } from '../src/agent/conversation/model-context.ts';
import { workspaceKey } from '../src/agent/workspace-key.ts';
import { createAgent } from './support/agent.ts';
import { createProject, withoutCacheMarks } from './support/cli.ts';

setDefaultTimeout(120_000);
const SAMPLE = path.join(import.meta.dir, 'samples/conversation-v1.jsonl');
const folderOf = ({ workspace }) =>
  path.join(workspace.home, '.local/share/helve/conversations', workspaceKey(workspace.dir));
const filesOf = (project) => [...new Bun.Glob('*.jsonl').scanSync({ cwd: folderOf(project), absolute: true })];
const historyOf = async (agent) => JSON.stringify((await agent.request()).request.messages);

test('a resumed conversation is private, listed, and keeps its prefix', async () => {
  await using project = await createProject({ files: { 'AGENTS.md': 'Old rules.' } });
  const agent = project.start(['-p', 'The first\nrequest.', '--model', 'claude-chosen']);
  const thinking = { type: 'thinking', thinking: 'Hm.', signature: 'c2ln' };
  const before = withoutCacheMarks(
    (await agent.answer((exchange) => exchange.reply([thinking, toolUse('Bash', { command: 'ls' })]))).request,
  );
  await agent.finish();
  const [file] = filesOf(project);
  expect([file, folderOf(project)].map((each) => fs.statSync(each).mode & 0o777)).toEqual([0o600, 0o700]);
  const id = path.basename(file, '.jsonl');
  expect((await project.run(['sessions'])).stdout).toMatch(new RegExp(`^${id} .* The first request\\.\n$`));

  project.workspace.write('AGENTS.md', 'New rules.');
  const after = withoutCacheMarks((await project.start(['-p', 'More.', '--resume', id.slice(0, 8)]).request()).request);
  expect({ ...after, messages: after.messages.slice(0, 3) }).toEqual(before);
});

test('a second process is refused the file, and a fork leaves it alone', async () => {
  await using project = await createProject();
  await project.start(['-p', 'Original.']).request();
  const [file] = filesOf(project);
  const stored = fs.readFileSync(file, 'utf8');
  expect(await project.run(['-p', 'Intruder.', '-c'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--fork-session'),
  });
  const fork = project.start(['-p', 'Branch.', '-c', '--fork-session']);
  expect(await historyOf(fork)).toMatch(/Original.*Branch/);
  await fork.finish();
  expect([fs.readFileSync(file, 'utf8'), filesOf(project).length]).toEqual([stored, 2]);
});

test('after kill -9 at any moment, all that was finished is there', async () => {
  const finished = [];
  let history = '';
  let serial = 0;
  await using project = await createProject({
    respond(exchange) {
      history = JSON.stringify(exchange.request.messages);
      finished.push(...exchange.results.filter(({ isError }) => !isError).map(({ text }) => text.trim()));
      exchange.reply([1, 2].map(() => toolUse('Bash', { command: `echo result-$((${++serial}))-end` })));
    },
  });
  const delays = await fc.sample(fc.noBias(fc.nat(80)), { seed: 5, numRuns: 20 });
  for (const [round, delay] of delays.entries()) {
    const before = [...finished];
    const args = ['-p', `Request ${round}.`, '--allowedTools', 'Bash', ...(round ? ['--continue'] : [])];
    const agent = project.start(args, { env: { TMPDIR: project.workspace.home } });
    await until(() => history.includes(`Request ${round}.`));
    expect(before.filter((text) => !history.includes(text))).toEqual([]);
    // Every other kill comes in the thick of the work, and the rest as it starts.
    if (round % 2) await until(() => finished.length > before.length + 2);
    await Bun.sleep(delay);
    agent.child.kill('SIGKILL');
    await agent.child.exited;
  }
  expect(project.server.faults).toEqual([]);
  expect(finished.length).toBeGreaterThan(0);
});

test('a call that was running is marked as interrupted, past a torn last line', async () => {
  await using project = await createProject();
  const agent = project.start(['-p', 'Go.', '--allowedTools', 'Bash'], { env: { TMPDIR: project.workspace.home } });
  await agent.last((exchange) =>
    exchange.reply(['echo kept$((1+1))', 'touch started; sleep 60'].map((command) => toolUse('Bash', { command }))),
  );
  await until(() => project.workspace.exists('started'));
  agent.child.kill('SIGKILL');
  await agent.child.exited;
  fs.appendFileSync(filesOf(project)[0], '{"type":"result","blo');

  const second = project.start(['-p', 'Second.', '-c']);
  expect(await historyOf(second)).toMatch(/kept2.*was interrupted.*Second/);
  await second.finish('Noted.');
  expect(await historyOf(project.start(['-p', 'Third.', '-c']))).toMatch(
    /kept2.*was interrupted.*Second.*Noted.*Third/,
  );
});

test('the sample of version 1 opens whole, and a newer version is refused untouched', async () => {
  await using project = await createProject();
  const sample = fs.readFileSync(SAMPLE, 'utf8');
  const newer = sample.replace('"version":1', '"version":2');
  project.workspace.write(path.join(folderOf(project), 'sample.jsonl'), sample);
  project.workspace.write(path.join(folderOf(project), 'newer.jsonl'), newer);

  const history = await historyOf(project.start(['-p', 'Go on.', '-r', 'sample']));
  expect(history).toMatch(/sum\.sh subtracts.*Fix the sum.*image was taken out.*It adds now.*was interrupted.*Go on/);
  expect(await project.run(['-p', 'Go on.', '-r', 'newer'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('version 2'),
  });
  expect(fs.readFileSync(path.join(folderOf(project), 'newer.jsonl'), 'utf8')).toBe(newer);
});

test('the sample of a fork with other providers, instruction files and announcements opens whole', async () => {
  await using t = await createAgent();
  const sample = fs.readFileSync(path.join(import.meta.dir, 'samples/conversation-v1-fork.jsonl'), 'utf8');
  t.workspace.write(t.store.create({ id: 'sample' }).file, sample);
  const conversation = t.store.open('sample');
  conversation.close();
  expect(conversation.author.ancestors).toEqual([{ conversation: 'original', before: 1798199000000 }]);
  expect(conversation.context).toMatchObject({
    workspace: '/moved',
    lastRecipient: { model: 'ollama:coder', server: 'ollama@localhost' },
    announced: { instructions: 'Be brief.', serverNotes: ['0123456789abcdef'], toolDescriptions: { Skill: '' } },
    instructionFiles: { '/project/AGENTS.md': null, '/project/api/AGENTS.md': { trigger: '/project/api/a.ts' } },
    meter: { tokens: { input_tokens: 100, output_tokens: 10 } },
  });
  expect(conversation.context.messages[1].content).toMatchObject([
    { origin: 'openai@example.com', metadata: { openai: { reasoningEncryptedContent: 'c2ln' } } },
    { describesNext: true },
    { text: 'It has two routes.' },
  ]);
});

test('whichever lines are lost, each call has its result next', () => {
  const [, ...records] = readJsonLines(SAMPLE, { chunkSize: 64 });
  const idsIn = (message, key) => message?.content.flatMap((block) => block[key] ?? []) ?? [];
  return fc.assert(
    fc.property(fc.subarray(records), (kept) => {
      const context = new ModelContext();
      for (const record of [...kept, { type: 'note', text: 'End.' }]) context.apply(record);
      for (const [index, message] of context.messages.entries()) {
        expect(idsIn(message, 'tool_use_id')).toEqual(idsIn(context.messages[index - 1], 'id'));
      }
    }),
    { seed: 1 },
  );
});

test('where nothing can be stored, it says so and the work goes on', async () => {
  await using project = await createProject({ files: { '../home/.local': 'not a folder' } });
  const agent = project.start(['-p', 'Go.', '--allowedTools', 'Write']);
  await agent.call('Write', { file_path: 'a.txt', content: 'a' });
  const { code, stderr } = await agent.finish();
  expect([code, project.workspace.read('a.txt')]).toEqual([0, 'a']);
  expect(stderr.match(/cannot be stored|Undo will not cover/g)).toEqual(['cannot be stored', 'Undo will not cover']);
  expect(await project.start(['doctor']).finish()).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/FAIL storage.*XDG_DATA_HOME/),
  });
});

test('what could not be stored is stored at the end, if it then can be', async () => {
  await using project = await createProject();
  const [file, problems] = [project.workspace.path('full.jsonl'), []];
  const journal = new FileJournal(file, (text) => problems.push(text));
  fs.mkdirSync(file);
  journal.append({ type: 'note', text: 'Held back.' });
  fs.rmdirSync(file);
  journal.close();
  expect([problems.length, ...readJsonLines(file)]).toEqual([1, { type: 'note', text: 'Held back.' }]);
});

test('damaged lines and files are named, and the rest opens', async () => {
  await using project = await createProject();
  await project.start(['-p', 'First.']).finish();
  fs.appendFileSync(filesOf(project)[0], '{"type":"reply"}\n[1]\n{"type":"result"}\n');
  project.workspace.write(path.join(folderOf(project), 'headless.jsonl'), '{"type":"note","text":"x"}\n');
  project.workspace.write(path.join(folderOf(project), 'folder.jsonl/a'), '');
  const agent = project.start(['-p', 'Second.', '-c']);
  expect(await historyOf(agent)).toMatch(/First.*Done.*Second/);
  const { stderr } = await agent.finish();
  for (const said of ['damaged line', 'headless.jsonl cannot be read']) expect(stderr).toContain(said);
});

test("another folder's conversation is refused with that folder's name", async () => {
  await using project = await createProject({ files: { 'sub/a.txt': '' } });
  await project.start(['-p', 'First.']).finish();
  const id = path.basename(filesOf(project)[0], '.jsonl');
  expect(await project.run(['-p', 'More.', '-C', 'sub', '-r', id.slice(0, 8)])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`belongs to ${project.workspace.dir}.`),
  });
});

test('a resumed model is told that its turn was interrupted, and where its shell now is', async () => {
  await using project = await createProject({ files: { 'sub/a.txt': '' } });
  const agent = project.start(['-p', 'First.']);
  await agent.call('Bash', { command: 'cd sub' });
  agent.child.kill('SIGINT');
  await agent.ended;
  const history = await historyOf(project.start(['-p', 'Second.', '-c']));
  expect(history).toMatch(/interrupted this turn.*resumed.*Second/);
  expect(history).toContain(`The working folder is ${project.workspace.dir}. `);
});

test('undo and redo cover edits and commands, and the model is told', async () => {
  await using project = await createProject({ files: { 'a.txt': 'a\n', 'b.txt': 'b\n' } });
  const agent = project.start(['-p', 'Tidy up.', '--allowedTools', 'Bash,Edit']);
  await agent.call('Edit', { file_path: 'a.txt', old_string: 'a', new_string: 'A' });
  await agent.call('Bash', { command: 'mv b.txt c.txt' });
  await agent.finish();
  const state = () => project.workspace.sh('grep . *');
  await project.run(['undo']);
  expect(state()).toBe('a.txt:a\nb.txt:b');
  const resumed = project.start(['-p', 'Again.', '-c']);
  expect(await historyOf(resumed)).toMatch(/ran undo.*Tidy up.*a\.txt/);
  await resumed.finish();
  await project.run(['redo']);
  expect(state()).toBe('a.txt:A\nc.txt:b');
});
