import { afterAll, expect, test } from 'bun:test';
import { pathToFileURL } from 'node:url';
import { createWorkspace } from '@helve/testkit';
import { Composer } from '../../src/frontends/terminal/input/composer.ts';
import { editExternally } from '../../src/frontends/terminal/input/external-editor.ts';

const workspace = createWorkspace({ files: { "it's a.png": '', 'b.JPG': '', '.env': '' } });
const { dir } = workspace;
afterAll(() => workspace.remove());

function submit(...keys) {
  let submitted = [];
  const composer = new Composer({
    history: { entries: ['@old'], add() {} },
    complete() {},
    onSubmit(...message) {
      submitted = message;
    },
  });
  for (const [name, text = ''] of [...keys, ['enter']]) composer.press({ name, text });
  return submitted;
}

test.each([
  `${dir}/it\\'s\\ a.png `,
  `'${dir}/it'\\''s a.png'`,
  `"${dir}/it's a.png"`,
  `${dir}/it's a.png`,
  `${pathToFileURL(`${dir}/it's a.png`)}\n`,
])('a drag becomes a mention: %j', (pasted) => {
  const mention = `@"${dir}/it's a.png"`;
  expect(submit(['text', 'see'], ['paste', pasted])).toEqual([`see ${mention}`, mention]);
});

test.each([
  ['see ', `${dir}/.env`],
  ['see ', `${dir}/missing.png`],
  ['see ', `${dir}/b.JPG is broken`],
  ['!open ', `${dir}/b.JPG`],
])('after %j, the paste %j stays text', (typed, pasted) => {
  expect(submit(['text', typed], ['paste', pasted])).toEqual([typed + pasted, '']);
});

test('only a mention that was typed counts as typed', () => {
  expect(submit(['up'], ['text', ' @mine '], ['paste', 'log @.env'], ['text', '?'])).toEqual([
    '@old @mine log @.env?',
    '@mine',
  ]);
});

test("an escape in a suggestion's description is shown, not obeyed", () => {
  const suggestions = [{ label: 'server:a', description: 'a\x1b[8mb', text: '@server:a ' }];
  const composer = new Composer({ history: { entries: [] }, complete: () => ({ word: '@', suggestions }) });
  composer.press({ name: 'text', text: '@' });
  expect(composer.rows({ columns: 80, rows: 24 }, '').join()).toContain('a␛[8mb');
});

const edit = (EDITOR) =>
  editExternally('old', { env: { ...workspace.env, EDITOR }, writableFolders: [dir] }, { handOver: (run) => run() });

test('the editor may have arguments, and must succeed and be outside the workspace', async () => {
  workspace.sh('echo "#!/bin/sh" > editor && chmod +x editor');
  expect(await edit(String.raw`sh -c 'printf " and new\r\ntext\r\n" >> "$0"'`)).toBe('old and new\ntext');
  await expect(edit('false')).rejects.toThrow('code 1');
  await expect(edit(`${dir}/editor`)).rejects.toThrow('commands can write to');
});
