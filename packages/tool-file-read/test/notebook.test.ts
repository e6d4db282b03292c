import { expect, test } from 'bun:test';
import { createHarness } from '@helve/testkit';
import { writeTool } from '@helve/tool-file-write';
import { readTool } from '../src/main.ts';

const PICTURE = 'iVBO'.repeat(9000);
const notebook = (data, cells = 20, indent = 1) => {
  const cell = (_, n) => ({ cell_type: 'code', source: [`draw(${n}, 'é')`], outputs: [{ data }] });
  return JSON.stringify({ cells: Array.from({ length: cells }, cell) }, null, indent);
};
const open = (text, name = 'a.ipynb') => createHarness({ tools: [readTool, writeTool], files: { [name]: text } });

test.each([
  ['an image', notebook({ 'image/png': PICTURE })],
  ['large images', notebook({ 'image/png': PICTURE.repeat(30) })],
  ['an image with line breaks', notebook({ 'image/png': PICTURE.replace(/.{76}/g, '$&\n') })],
  ['an image inside HTML', notebook({ 'text/html': [`<img src="data:image/png;base64,${PICTURE}">`] })],
])('all the code of a notebook with %s in each cell fits one page', async (_, text) => {
  await using harness = open(text);
  const result = await harness.run('Read', { file_path: 'a.ipynb' });
  expect(result.text).toContain("draw(19, 'é')");
  expect(result.text).toMatch(/\[3\d+ characters of base64\]|\[1080000 characters of base64\]/);
  expect(result.text).not.toMatch(/iVBO|\[cut/);
});

test('a folded line does not count as read, and is shown as stored with limit 1', async () => {
  await using harness = open(notebook({ 'image/png': PICTURE.slice(0, 400) }, 1, 0));
  await harness.run('Read', { file_path: 'a.ipynb' });
  expect((await harness.run('Write', { file_path: 'a.ipynb', content: '{}' })).isError).toBe(true);
  expect((await harness.run('Read', { file_path: 'a.ipynb', limit: 1 })).text).toContain(PICTURE.slice(0, 400));
});

test('other files are not folded', async () => {
  await using harness = open(PICTURE.slice(0, 400), 'a.json');
  expect((await harness.run('Read', { file_path: 'a.json' })).text).toBe(`1\t${PICTURE.slice(0, 400)}`);
});
