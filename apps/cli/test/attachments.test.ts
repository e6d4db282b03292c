import { expect, test } from 'bun:test';
import fs from 'node:fs';
import { toolUse } from '@helve/testkit';
import { createAgent } from './support/agent.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const png = (edge) => new Bun.Image(Buffer.from(PIXEL, 'base64')).resize(edge, edge).png().bytes();

async function send({ agent }, prompt, attachments = { typed: prompt }) {
  const events = await Array.fromAsync(agent.send(prompt, attachments));
  return {
    read: events.flatMap(({ type, input }) =>
      type === 'call' ? input.file_path.replace(`${agent.workspace}/`, '') : [],
    ),
    notices: events.flatMap(({ type, text }) => (type === 'notice' ? text : [])).join('\n'),
    events,
  };
}

const imagesOf = ({ agent }) => agent.history()[0].content.filter(({ type }) => type === 'image');

test('finds the files in a sentence, and leaves other words alone', async () => {
  await using helve = await createAgent();
  for (const name of ['a b.txt', 'c d.txt', 'app/(auth)/[id].ts', 'e.ts', 'f.ts']) helve.workspace.write(name, 'x');
  const prompt = `@"a b.txt", @c\\ d.txt and @app/(auth)/[id].ts (@e.ts:12). @f.ts's? @e.ts @sub/ @app @types/node me@sub/a.txt`;
  expect((await send(helve, prompt)).read).toEqual(['a b.txt', 'c d.txt', 'app/(auth)/[id].ts', 'e.ts', 'f.ts', 'sub']);
  expect(helve.agent.requests()[0].text).toBe(prompt);
});

test('a mentioned file reaches the model, and counts as read', async () => {
  await using helve = await createAgent();
  helve.workspace.write('notes.txt', 'first draft\n');
  helve.replies.push([toolUse('Write', { file_path: 'notes.txt', content: 'second\n' })]);
  await send(helve, 'Rewrite @notes.txt');
  expect(helve.sent(0)).toContain('first draft');
  expect(helve.workspace.read('notes.txt')).toBe('second\n');
});

test('a secret is attached only if the user typed its own name, and never against a deny rule', async () => {
  await using helve = await createAgent({ permissions: { defaultMode: 'bypassPermissions', deny: ['Read(/sub/**)'] } });
  helve.workspace.write('.env', 'hunter2');
  helve.workspace.write('sub/a.txt', 'forbidden');
  fs.symlinkSync('.env', `${helve.workspace.dir}/link.txt`);
  expect((await send(helve, 'A log with @.env', {})).notices).toContain('may hold secrets');
  expect((await send(helve, '@link.txt')).notices).toContain('may hold secrets');
  expect((await send(helve, '@sub/a.txt')).notices).toContain('is not attached');
  expect(helve.sent()).not.toMatch(/hunter2|forbidden/);
  await send(helve, '@.env');
  expect(helve.sent()).toContain('hunter2');
});

test('a file outside the workspace needs no approval if it was typed', async () => {
  await using helve = await createAgent();
  const path = `${helve.workspace.home}/outside.txt`;
  fs.writeFileSync(path, 'far away');
  await send(helve, `@${path}`, {});
  expect(helve.sent()).not.toContain('far away');
  await send(helve, `@${path}`);
  expect(helve.sent()).toContain('far away');
});

test('attaches ten files at most, and says so', async () => {
  await using helve = await createAgent();
  const names = Array.from({ length: 11 }, (_, at) => `${at}.txt`);
  for (const name of names) helve.workspace.write(name, name);
  const { read, notices } = await send(helve, `@${names.join(' @')}`);
  expect([read, notices]).toEqual([names.slice(0, 10), expect.stringContaining('first 10 files')]);
});

test('images are shrunk and stored, and a damaged one is reported', async () => {
  await using helve = await createAgent();
  fs.writeFileSync(`${helve.workspace.dir}/big.png`, await png(2100));
  const images = [
    { name: '[Image 1]', bytes: await png(2100) },
    { name: '[Image 2]', bytes: Buffer.from('not an image') },
  ];
  expect((await send(helve, '@big.png', { images })).notices).toContain('[Image 2] is not attached');
  const { conversationId } = helve.agent.status();
  helve.agent.clear();
  helve.agent.resume(conversationId);
  const sizes = imagesOf(helve).map(({ source }) => new Bun.Image(Buffer.from(source.data, 'base64')).metadata());
  expect(await Promise.all(sizes)).toMatchObject([{ width: 2000 }, { width: 2000 }]);
});
