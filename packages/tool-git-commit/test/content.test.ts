import { expect, setDefaultTimeout, test } from 'bun:test';
import { describeConformance } from '@helve/testkit';
import { gitCommitTool } from '../src/main.ts';
import { approver, MESSAGE, repository } from './support.ts';

setDefaultTimeout(60_000);

describeConformance(gitCommitTool, {
  test,
  git: true,
  files: { 'a.txt': 'a\n' },
  setup: ({ workspace }) => workspace.write('a.txt', 'changed\n'),
  input: { message: MESSAGE, files: ['a.txt'] },
});

test('commits the named files, reports them, and leaves other staged work staged', async () => {
  await using repo = repository();
  repo.sh('echo mine >> b.txt; git add b.txt; echo more >> b.txt; echo changed >> a.txt; echo new > c.txt');
  const { text, data, progress } = await repo.commit({ files: ['a.txt', 'c.txt'] });
  expect(text).toBe(`Committed ${repo.git('rev-parse', '--short', 'HEAD')} on work: ${MESSAGE}
  modified a.txt (+1 -0)
  added c.txt (+1 -0)
Other work is still staged: 1 file.`);
  expect(data).toMatchObject({ branch: 'work', files: [{ path: 'a.txt' }, { path: 'c.txt' }], hookChanges: [] });
  expect([...new Set(progress.map(({ message }) => message))]).toEqual(['Staging', 'Checking', 'Committing']);
  expect(repo.git('diff-files', '--name-only')).toBe('b.txt');
  expect(repo.status()).toEqual(['MM b.txt']);
  expect(repo.git('fsck', '--no-dangling')).toBe('');
});

test('without files, commits the index and not the working tree', async () => {
  await using repo = repository();
  repo.sh('echo staged > a.txt; echo later > later.txt; git add -N later.txt');
  expect(await repo.refusal()).toContain('nothing is staged');
  repo.sh('git add a.txt; echo unstaged > a.txt');
  await repo.commit();
  expect(repo.git('show', 'HEAD:a.txt')).toBe('staged');
  expect(repo.status()).toEqual([' M a.txt', ' A later.txt']);
});

test('treats paths literally', async () => {
  const names = ['*', '-A', ':(top)x', '[id].ts', 'line\nbreak', 'tab\t"quote"', '中 文.txt'];
  await using repo = repository();
  for (const name of [...names, 'i.ts']) repo.write(name, name);
  const { data } = await repo.commit({ files: names });
  expect(repo.committed()).toEqual(names);
  expect(data.files.map(({ path }) => path)).toEqual(names);
});

test.skipIf(process.platform !== 'linux')('keeps names that are not UTF-8 apart', async () => {
  await using repo = repository();
  repo.sh("mkdir in; echo 1 > in/$'\\xff'; echo 2 > $'\\xfe'; git add $'\\xfe'");
  await repo.commit({ files: ['in'] });
  expect(repo.status()).toEqual(['A  "\\376"']);
});

test('a folder includes its new, changed and deleted files, but not ignored ones', async () => {
  await using repo = repository({ files: { 'src/a': 'a', 'src/b': 'b', 'srcs/c': 'c', '.gitignore': '*.log' } });
  repo.sh('echo x > src/a; rm src/b; echo n > src/n; echo l > src/x.log; echo x > srcs/c');
  await repo.commit({ files: ['src/'] });
  expect(repo.committed()).toEqual(['src/a', 'src/b', 'src/n']);
});

test('commits renames, mode changes and links as they are', async () => {
  await using repo = repository();
  repo.sh('git mv a.txt moved.txt; chmod +x b.txt; ln -s /nowhere link');
  const { data } = await repo.commit({ files: ['a.txt', 'moved.txt', 'b.txt', 'link'] });
  expect(data.files.at(-1)).toMatchObject({ status: 'renamed', oldPath: 'a.txt', path: 'moved.txt' });
  expect(repo.git('ls-tree', 'HEAD')).toMatch(/^100755 .*\n120000 /);
  expect(repo.status()).toEqual([]);
});

test('a file that became a folder must be named with it', async () => {
  await using repo = repository();
  repo.sh('rm a.txt; mkdir a.txt; echo in > a.txt/in');
  expect(await repo.refusal({ files: ['a.txt/in'] })).toContain('must be named too:\n  a.txt');
  await repo.commit({ files: ['a.txt'] });
  repo.sh('rm -r a.txt; ln -s . a.txt');
  await repo.commit({ files: ['a.txt'] });
  expect(repo.status()).toEqual([]);
});

test('a file that was untracked and ignored is committed as deleted, and stays on disk', async () => {
  await using repo = repository({ files: { '.env': 'A=1\n' } });
  repo.sh('git rm -q --cached .env; echo .env > .gitignore');
  await repo.commit({ files: ['.env', '.gitignore'] });
  expect(repo.git('ls-tree', '--name-only', 'HEAD')).toBe('.gitignore');
  expect(repo.read('.env')).toBe('A=1\n');
});

test('accepts absolute paths, through a link too', async () => {
  await using repo = repository();
  repo.sh('echo x > a.txt; rm b.txt; ln -s project ../alias');
  await using wide = repository();
  await repo.commit({ files: [repo.path('a.txt'), repo.path('../alias/b.txt')] });
  expect(repo.committed()).toEqual(['a.txt', 'b.txt']);
  expect(await repo.refusal({ files: [wide.path('a.txt')] })).toContain('outside the repository');
});

test('refuses a mistaken path instead of committing the rest', async () => {
  await using repo = repository({ files: { 'a.txt': 'a', 'b.txt': 'b', 'same.txt': 's', '.gitignore': 'out' } });
  repo.sh('echo x > a.txt; mkdir out; echo o > out/o; git update-index --skip-worktree b.txt; echo x > b.txt');
  repo.sh("git init -q inner; git -C inner commit -q --allow-empty -m 'Start'");
  const cases = {
    'typo.txt': 'match no file',
    '*.txt': 'match no file',
    '.git/config': 'match no file',
    '../x': 'outside the repository',
    'b.txt': 'skip-worktree',
    out: 'ignores everything',
    inner: 'repositories of their own',
  };
  for (const [name, reason] of Object.entries(cases))
    expect(await repo.refusal({ files: ['a.txt', name] })).toContain(reason);
  expect(await repo.refusal({ files: [] })).toContain('at least one path');
  expect(await repo.refusal({ files: ['same.txt'] })).toContain('no changes');
  await repo.commit({ files: ['a.txt', 'same.txt'] });
});

test('sees a change that kept the size and the time of the file', async () => {
  await using repo = repository();
  repo.sh('git config core.trustctime false; touch -t 202001010000 a.txt; git update-index --refresh');
  repo.sh('echo z > a.txt; touch -t 202001010000 a.txt .git/index');
  await repo.commit({ files: ['a.txt'] });
  expect(repo.git('show', 'HEAD:a.txt')).toBe('z');
});

test('commits 5,000 named files, and previews as many as fit', async () => {
  await using repo = repository({ permissions: {} });
  const files = Array.from({ length: 5000 }, (_, index) => `${'long-name-'.repeat(8)}/${index}.txt`);
  for (const file of files) repo.write(file, `${file.length % 7}\n`);
  const user = approver();
  const { text, data } = await repo.commit({ files }, user);
  expect(data.files).toHaveLength(5000);
  expect(text).toContain('and 4950 more');
  expect(user.requests[0].preview.data.isDiffComplete).toBe(false);
  expect(repo.status()).toEqual([]);
});
