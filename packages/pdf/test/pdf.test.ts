import { expect, test } from 'bun:test';
import { isPdf, openPdf } from '../src/main.ts';
import { pdf } from './support.ts';

test('gives each page under its number, and leaves the bytes usable', async () => {
  const bytes = Buffer.from(pdf(['One', 'Two']));
  const opened = await openPdf(bytes, 'a.pdf');
  expect([opened.totalPages, await opened.pageText(2)]).toEqual([2, '[Page 2 of 2]\nTwo']);
  await opened.close();
  expect([isPdf(bytes), isPdf(bytes.subarray(1))]).toEqual([true, false]);
}, 20_000);

test('names a damaged PDF in its error', async () => {
  await expect(openPdf(Buffer.from('%PDF-1.4'), 'a.pdf')).rejects.toThrow('a.pdf cannot be read as a PDF');
}, 20_000);
