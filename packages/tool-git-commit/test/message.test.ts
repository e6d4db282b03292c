import { expect, setDefaultTimeout, test } from 'bun:test';
import { createGitCommitTool, gitCommitTool } from '../src/main.ts';
import { repository } from './support.ts';

setDefaultTimeout(60_000);

test('refuses a poor message, and says why', async () => {
  await using repo = repository();
  const cases = [
    ['', 'empty'],
    ['\nA body with no subject above it', 'empty'],
    ['WIP', 'vague'],
    ['update\n\nwith a body that is long enough', 'vague'],
    ['fix fix fix fix!', 'vague'],
    ['chore: update', 'vague'],
    ['............', 'vague'],
    ['Add a     ', 'too short'],
    ['修复', 'too short'],
    ['x'.repeat(73), 'over 72'],
    [`Add a long body\n\n${'x'.repeat(5000)}`, 'over 5000'],
    ['Add a null \0 byte', 'NUL'],
  ];
  for (const [message, reason] of cases) expect(await repo.refusal({ message, amend: true })).toContain(reason);
});

test('stores the message as written, whatever the config says', async () => {
  await using repo = repository();
  repo.sh('git config commit.cleanup strip; git config i18n.commitEncoding latin1');
  for (const message of ['修复登录崩溃', '😀'.repeat(71).concat('a'), '--Fix tests\n\n\n#12: `touch ran` $HOME  \n']) {
    await repo.commit({ message, amend: true });
    expect(repo.sh('git cat-file commit HEAD; echo end')).toEndWith(`\n\n${message.replace(/\n$/, '')}\nend`);
  }
  expect(repo.git('cat-file', 'commit', 'HEAD')).not.toContain('encoding');
  expect(repo.exists('ran')).toBe(false);
});

test('the message limits can be configured', async () => {
  await using repo = repository({ settings: { minMessageLength: 2, maxSubjectLength: 5, vagueSubjects: ['Stuff'] } });
  expect(await repo.refusal({ message: 'stuff', amend: true })).toContain('vague');
  expect(await repo.refusal({ message: 'Add it', amend: true })).toContain('over 5');
  await repo.commit({ message: 'wip', amend: true });
});

test('a bad setting is refused at once', () => {
  expect(() => createGitCommitTool({ maxSubjectLength: 0 })).toThrow('maxSubjectLength');
  expect(() => createGitCommitTool({ protectedBranch: ['main'] })).toThrow('protectedBranch');
});

test('an author name cannot inject another field', async () => {
  await using repo = repository();
  expect(await repo.refusal({ amend: true, author: { name: 'A <a@x>', email: 'b@x' } })).toContain('author.name');
  const { data } = await repo.commit({ amend: true, author: { name: '--Zoë', email: 'zoe@example.com' } });
  expect(data.author).toEqual({ name: '--Zoë', email: 'zoe@example.com' });
});

test('the prompt and the schema fit in 1,500 bytes', () => {
  const { name, description, jsonSchema } = gitCommitTool;
  expect(JSON.stringify({ name, description, input_schema: jsonSchema }).length).toBeLessThan(1500);
});
