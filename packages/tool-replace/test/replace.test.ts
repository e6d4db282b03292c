import { expect, test } from 'bun:test';
import { createHarness, describeConformance } from '@helve/testkit';
import { replaceTool } from '../src/main.ts';

const INPUT = { pattern: 'old', replacement: 'new', glob: '**/*.ts' };
const FILES = { 'a.ts': 'old old\n', 'src/b.ts': 'old\n', 'c.ts': 'other\n', 'd.md': 'old\n' };

describeConformance(replaceTool, { test, files: FILES, input: INPUT });

function setUp(files, options = {}) {
  const harness = createHarness({ tools: [replaceTool], files, ...options });
  return Object.assign(harness, {
    replace: (input, runOptions) => harness.run('Replace', { ...INPUT, ...input }, runOptions),
    contents: () => Object.fromEntries(Object.keys(files).map((name) => [name, harness.workspace.read(name)])),
  });
}

test('many files take one approval and one diff, and each is counted', async () => {
  await using harness = setUp(FILES, { permissions: {} });
  const previews = [];
  const { text } = await harness.replace({}, { approve: ({ preview }) => previews.push(preview.text) > 0 });
  expect(previews).toEqual([expect.stringMatching(/^3 replacements in 2 files\n--- a\.ts.*--- src\/b\.ts/s)]);
  expect(text).toBe('Made 3 replacements in 2 files:\na.ts: 2\nsrc/b.ts: 1');
  expect(harness.contents()).toEqual({ ...FILES, 'a.ts': 'new new\n', 'src/b.ts': 'new\n' });
});

test('a dry run needs no approval, shows the diff and changes nothing', async () => {
  await using harness = setUp(FILES, { permissions: {} });
  expect((await harness.replace({ dry_run: true })).text).toMatch(/^Dry run.*a\.ts: 2.*\+new new/s);
  expect(harness.contents()).toEqual(FILES);
});

test.each([
  ['literal', 'a.b', '$&', 'a.b axb', '$& axb'],
  ['literal', 'a\nb', 'b\na', 'a\r\nb\r\n', 'b\r\na\r\n'],
  ['word', 'id', 'key', 'id _id idé id2 $id (id) 𝒳id', 'key _id idé id2 $key (key) 𝒳id'],
  ['word', '.then', '.next', 'a.then() a.thence', 'a.next() a.thence'],
  ['regex', '(\\w+)=(?<value>\\d)', '$<value>=$1 $$ $& $<1>0', '😀 a=1', '😀 1=a $ a=1 a0'],
  ['regex', '(?<id>a)', `$id \${id} $$id $other \${other} $1st`, 'a', `a a $id $other \${other} ast`],
  ['regex', '(a)|b', '[$1]', 'ab', '[a][]'],
  ['regex', '^', '# ', 'a\r\n\r\nb\r\n', '# a\r\n# \r\n# b\r\n'],
  ['regex', ' +$', '', 'a \r\nb  \n', 'a\r\nb\n'],
  ['regex', '.*', 'x', 'a😀\nb\n', 'x\nx\n'],
  ['regex', 'z*', '-', 'a😀', '-a-😀-'],
  ['regex', '(?i)(?<!\\.)old', 'new', 'OLD .old', 'new .old'],
  ['regex', '(a+)+$|b', 'c', `${'a'.repeat(50)}b`, `${'a'.repeat(50)}c`],
])('%s %j to %j', async (mode, pattern, replacement, before, after) => {
  await using harness = setUp({ 'a.ts': before });
  await harness.replace({ mode, pattern, replacement });
  expect(harness.workspace.read('a.ts')).toBe(after);
});

test('each file keeps its own encoding; binary, ignored and secret files are left alone', async () => {
  const encoded = (word) => ({
    wide: Buffer.from(`\uFEFF${word}\r\n`, 'utf16le'),
    unmarked: Buffer.from(`${word}\n`, 'utf16le').swap16(),
    latin: Buffer.from(`caf\xe9 ${word}`, 'latin1'),
  });
  const untouched = { binary: 'old\0\0\0', ignored: 'old', '.env': 'old', '.gitignore': 'ignored\n' };
  await using harness = setUp({ ...encoded('old'), ...untouched });
  await harness.replace({ glob: '*' });
  for (const [name, bytes] of Object.entries(encoded('new'))) expect(harness.workspace.bytes(name)).toEqual(bytes);
  expect(harness.contents()).toMatchObject(untouched);
});

test('a file that only starts as text is skipped and reported', async () => {
  const installer = `old\n${'#\n'.repeat(5000)}\0\0`;
  await using harness = setUp({ 'a.ts': 'old', 'b.ts': installer });
  expect((await harness.replace()).text).toContain('b.ts matches, but contains a NUL byte');
  expect(harness.contents()).toEqual({ 'a.ts': 'new', 'b.ts': installer });
});

test('hard links to one file both get the change, once', async () => {
  await using harness = setUp({ 'a.ts': 'old\n' });
  harness.workspace.sh('ln a.ts b.ts; ln -s a.ts c.ts');
  await harness.replace({ replacement: 'older' });
  expect(harness.workspace.sh('cat a.ts b.ts c.ts; ls -A')).toBe('older\nolder\nolder\na.ts\nb.ts\nc.ts');
});

test.each([
  ['a rule denies it', { permissions: { allow: ['Replace'], deny: ['Edit(src/**)'] } }, 'true', 'Denied'],
  ['no rule allows it', { permissions: { allow: ['Edit(a.ts)'] } }, 'true', 'src/b.ts'],
  ['it is read-only', {}, 'chmod 444 src/b.ts', 'src/b.ts is read-only'],
  ['it cannot hold the text', {}, "printf 'old \\351\\n' > src/b.ts", 'only ASCII'],
])('no file changes if one cannot, because %s', async (_, options, command, reason) => {
  await using harness = setUp(FILES, options);
  harness.workspace.sh(command);
  expect(await harness.replace({ replacement: 'né' })).toMatchObject({
    isError: true,
    text: expect.stringContaining(reason),
  });
  expect(harness.workspace.read('a.ts')).toBe(FILES['a.ts']);
});

test('a match that appears while the user decides stops the call', async () => {
  await using harness = setUp(FILES, { permissions: {} });
  const approve = () => {
    harness.workspace.write('late.ts', 'old\n');
    return true;
  };
  expect((await harness.replace({}, { approve })).text).toContain('changed while they were deciding');
  expect(harness.contents()).toEqual(FILES);
});

test.each([
  [{ glob: '*.go' }, 'No file matches *.go'],
  [{ pattern: 'absent' }, 'changes no text file of the 3'],
  [{ pattern: '\\bold' }, 'set mode regex'],
  [{ replacement: 'old' }, 'are the same'],
  [{ mode: 'regex', pattern: 'old(' }, 'not valid RE2'],
  [{ mode: 'regex', pattern: 'old(?= )' }, 'no lookahead'],
  [{ mode: 'regex', pattern: '(old)', replacement: '$2' }, 'no such group'],
  [{ mode: 'regex', pattern: '(old)', replacement: '$<constructor>' }, 'no such group'],
  [{ mode: 'regex', pattern: '(old)', replacement: '\\1s' }, 'write a group as $1'],
])('%j is refused', async (input, reason) => {
  await using harness = setUp(FILES);
  expect(await harness.replace(input)).toMatchObject({ isError: true, text: expect.stringContaining(reason) });
});

test('the approval warns about a literal backslash sequence and about truncated diffs', async () => {
  const line = `old ${'x'.repeat(3000)}`;
  await using harness = setUp({ 'a.ts': line, 'b.ts': line }, { permissions: {} });
  const warnings = [];
  const approve = ({ preview }) => warnings.push(...preview.warnings) > 0;
  const { text } = await harness.replace({ mode: 'regex', replacement: 'a\\nb' }, { approve });
  expect(warnings.join('\n')).toMatch(/^\\n in replacement.*\n.*a\.ts are too long.*\n.*1 more file/);
  expect(text).toContain('not a line break');
});

test('a pattern that exceeds the time limit is stopped', async () => {
  await using harness = setUp({ 'a.ts': 'a'.repeat(190_000) });
  expect((await harness.replace({ mode: 'regex', pattern: 'a.*b|a' })).text).toContain('was stopped');
}, 30_000);

test('too many files are refused', async () => {
  await using harness = setUp(Object.fromEntries(Array.from({ length: 1001 }, (_, index) => [`${index}.ts`, 'old'])));
  expect((await harness.replace()).text).toContain('over 1000 files');
  expect(harness.workspace.read('0.ts')).toBe('old');
}, 30_000);

test.skipIf(process.platform !== 'linux')('skipped files are named, and do not stop the rest', async () => {
  const files = { 'a.txt': 'old\n', 'b.txt': '\0\0\0\x01old', 'c.txt': '\0\0\0\x01other' };
  await using harness = createHarness({ tools: [replaceTool], files });
  harness.workspace.sh(String.raw`echo old > $'caf\xe9.txt'`);
  const { text } = await harness.run('Replace', { pattern: 'old', replacement: 'new', glob: '*.txt' });
  expect(text).toMatch(
    /a.txt: 1\nSkipped binary files that match: b.txt.\nSkipped files whose names are not UTF-8.*caf/,
  );
});
