import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { repository } from './support.ts';

const PATHS = ['a.txt', '-b', '[c].ts', 'c.ts', 'dir/d e', 'dir/中', 'dir/sub/f', 'dirs/g'];
const NAMES = [...PATHS, 'dir', 'dir/sub'];

/** What HEAD, the index and the disk each hold at one path: nothing, or one of three contents. */
const content = fc.constantFrom(undefined, 'one', 'two', 'three');
const pathState = fc.record({ head: content, index: fc.oneof(content, content, fc.constant('intent')), disk: content });
const states = fc.tuple(...PATHS.map(() => pathState));

function arrange(repo, state) {
  const put = (layer) =>
    PATHS.forEach((path, at) => {
      if (state[at][layer]) repo.write(path, state[at][layer]);
    });
  const clear = 'find . -mindepth 1 -maxdepth 1 ! -name .git -exec rm -r {} +';
  repo.sh(`rm -f .git/index; ${clear}`);
  put('head');
  repo.sh(`git add -A; git commit -q --allow-empty -m Start; rm .git/index; ${clear}`);
  put('index');
  const intended = PATHS.filter((_, at) => state[at].index === 'intent').map((path) => `'${path}'`);
  repo.sh(`git add -A; for p in ${intended.join(' ')}; do
    git --literal-pathspecs rm -q --cached -- "$p"; git --literal-pathspecs add -N -- "$p"; done; ${clear}`);
  put('disk');
}

/** Each path's entry in a listing that git prints under `-z`. */
function entriesOf(repo, ...args) {
  const records = repo
    .git(...args)
    .split('\0')
    .filter(Boolean);
  return Object.fromEntries(records.map((record) => record.split('\t').reverse()));
}

const blobOf = (text) => new Bun.CryptoHasher('sha1').update(`blob ${text.length}\0${text}`).digest('hex');

test('only the named paths are committed, and the rest of the index and the disk are untouched', async () => {
  await using repo = repository({ files: {} });
  const snapshot = () => ({
    tree: entriesOf(repo, 'ls-tree', '-rz', 'HEAD'),
    index: entriesOf(repo, 'ls-files', '-svz'),
    // This tells an intent to add from an empty file.
    staged: repo.git('diff', '--cached', '-z', '--name-only', '--no-renames').split('\0'),
    disk: PATHS.map((path) => (repo.exists(path) ? repo.read(path) : undefined)),
  });
  const outcomes = new Set();

  const property = fc.asyncProperty(
    states,
    fc.subarray(NAMES, { minLength: 1, maxLength: 4 }),
    async (state, files) => {
      arrange(repo, state);
      const under = (name) => (path) => path === name || path.startsWith(`${name}/`);
      const isNamed = (path) => files.some((name) => under(name)(path));
      const exists = (name) => PATHS.some((path, at) => under(name)(path) && Object.values(state[at]).some(Boolean));
      const hasChange = PATHS.some((path, at) => isNamed(path) && state[at].disk !== state[at].head);

      const before = snapshot();
      const { isError, text } = await repo.run({ files });
      const after = snapshot();
      outcomes.add(isError);
      expect(isError, text).toBe(!(hasChange && files.every(exists)));
      if (isError) return expect(after).toEqual(before);

      expect(after.disk).toEqual(before.disk);
      for (const [at, path] of PATHS.entries()) {
        const blob = state[at].disk && blobOf(state[at].disk);
        const of = ({ tree, index, staged }) => [tree[path], index[path], staged.includes(path)];
        const committed = [blob && `100644 blob ${blob}`, blob && `H 100644 ${blob} 0`, false];
        expect(of(after), path).toEqual(isNamed(path) ? committed : of(before));
      }
    },
  );
  await fc.assert(property, { seed: 4, numRuns: Number(process.env.HELVE_PROPERTY_RUNS ?? 20) });
  expect(outcomes.size).toBe(2);
}, 600_000);
