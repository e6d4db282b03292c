import { afterAll, expect, setDefaultTimeout, test } from 'bun:test';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { createHarness, describeConformance } from '@helve/testkit';
import { pdf } from '../../pdf/test/support.ts';
import { webFetchTool } from '../src/main.ts';
import { fetchWith, permissions, startSite } from './support.ts';

setDefaultTimeout(30_000);

const greeter = await startSite((response) => response.end('Hello'));
afterAll(greeter.close);
describeConformance(webFetchTool, { test, permissions, input: { url: greeter.url } });

async function fetchBody(type, body, { status = 200, offset, ...headers } = {}) {
  using site = await startSite((response) =>
    response.writeHead(status, { 'content-type': type, ...headers }).end(body),
  );
  const result = await fetchWith({ url: `${site.url}/docs/page`, offset });
  return { ...result, text: result.text.replaceAll(site.url, 'SITE') };
}

test('a page comes as Markdown with absolute links, and without scripts, menus or inline images', async () => {
  const html = `<script>track()</script><nav>Menu</nav><h1>Guide</h1><p><a href="next">Next</a></p>
    <pre><code class="language-sh">a &lt; b</code></pre><img alt="Chart" src="data:image/png;base64,AAAA">`;
  const { text } = await fetchBody('Text/HTML', html);
  expect(text).toStartWith('# Guide\n\n[Next](SITE/docs/next)\n\n```sh\na < b\n```');
  expect(text).not.toContain('AAAA');
});

test.each([
  ['text/html; charset=ISO-8859-1', Buffer.from('<p>café', 'latin1'), 'café'],
  ['text/html', Buffer.from('<meta charset="shift_jis"><p>\x93\xfa\x96\x7b', 'latin1'), '日本'],
  ['text/plain; charset="gbk"', Buffer.from([0xd6, 0xd0]), '中'],
  ['text/plain', Buffer.from('\ufeffé\r\nb', 'utf16le'), 'é\nb'],
  ['text/plain; charset=unknown', '<meta charset=gbk>é', '<meta charset=gbk>é'],
  ['application/json', '{"a":"<b>é</b>"}', '{"a":"<b>é</b>"}'],
  ['application/octet-stream', 'plain', 'plain'],
  ['application/octet-stream', pdf(['One', 'Two']), '[Page 1 of 2]\nOne\n\n[Page 2 of 2]\nTwo'],
  ['text/plain', 'a\x1b]0;title\x07\u009b2J\tb', 'a]0;title2J\tb'],
  ['text/html', '<p>a&#27;c</p>', 'ac'],
  ['text/html', '<div id="app"></div>', '[The page has no text. It may need JavaScript, which is not run.]'],
])('reads %s (%#)', async (type, body, text) => {
  expect(await fetchBody(type, body)).toMatchObject({ text, isError: false });
});

test.each([
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['br', brotliCompressSync],
])('%s is decompressed, up to the size limit', async (encoding, compress) => {
  const fetchEncoded = async (body) => (await fetchBody('text/plain', body, { 'content-encoding': encoding })).text;
  expect(await fetchEncoded(compress('small'))).toBe('small');
  expect(await fetchEncoded(compress(Buffer.alloc(11 * 2 ** 20)))).toContain('larger than the limit of 10 MB');
  expect(await fetchEncoded('not compressed')).toContain('damaged');
});

test('binary content and an error status are errors that say what came', async () => {
  expect((await fetchBody('application/zip', 'PK\0\0')).text).toContain('not text (application/zip, 4 bytes)');
  expect((await fetchBody('image/png', 'PNG', { status: 403 })).text).toEndWith('answered with status 403.');
  const missing = await fetchBody('text/html', '<h1>Gone</h1>', { status: 404 });
  expect(missing).toMatchObject({ isError: true, text: 'SITE/docs/page answered with status 404.\n# Gone' });
});

test('following the offsets gives every paragraph of a long page once', async () => {
  const paragraphs = Array.from({ length: 2500 }, (_, n) => `Paragraph ${n} 😀 ${'word '.repeat(20)}end`);
  const html = paragraphs.map((text) => `<p>${text}</p>`).join('');
  const seen = [];
  for (let offset = 0; !Number.isNaN(offset); ) {
    const { text } = await fetchBody('text/html', html, { offset });
    seen.push(...text.match(/^Paragraph.*/gm));
    offset = Number(/Continue with offset (\d+)/.exec(text)?.[1]);
  }
  expect(seen).toEqual(paragraphs);
  expect((await fetchBody('text/plain', 'abc', { offset: 9 })).text).toContain('offset 9 is past its end');
});

test.each([
  ['file:///etc/hosts', 'Use Read'],
  ['ftp://example.com', 'http or https'],
  ['two words', 'http or https'],
  ['https://me:secret@example.com', 'password'],
])('refuses %s before asking', async (url, message) => {
  expect((await fetchWith({ url }, { approve: () => expect.unreachable() })).text).toContain(message);
});

test('later pages come from the same download, but not in another runtime', async () => {
  using site = await startSite((response) => response.end(`${site.requests.length}`.repeat(60_000)));
  await using harness = createHarness({ tools: [webFetchTool], permissions, sandbox: { mode: 'off' } });
  const versions = [];
  for (const offset of [undefined, 28_000, 56_000, 0, 28_000])
    versions.push((await harness.run('WebFetch', { url: site.url, offset })).text[0]);
  versions.push((await fetchWith({ url: site.url, offset: 28_000 })).text[0]);
  expect(versions.join('')).toBe('111223');
});
