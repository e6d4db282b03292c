import { setImmediate } from 'node:timers/promises';
import { firstChars } from '@helve/core';
import { createPlugin, streamHtmlToMarkdown } from '@mdream/js';

const CHUNK_LENGTH = 32_000;

/** An inline image is long, and no use to a reader of text. */
const dropInlineImages = createPlugin({
  processAttributes({ attributes }) {
    if (attributes.src?.startsWith('data:')) attributes.src = '';
  },
});

/** The library's search for the main content is not used, because it can drop text that the reader came for. */
export function htmlToMarkdown(html: string, url: string): AsyncIterable<string> {
  let rest = html;
  const chunks = new ReadableStream<string>({
    async pull(controller) {
      // This lets the screen update, and an interruption arrive, while a large page is converted.
      await setImmediate();
      const chunk = firstChars(rest, CHUNK_LENGTH);
      rest = rest.slice(chunk.length);
      if (chunk) controller.enqueue(chunk);
      else controller.close();
    },
  });
  return streamHtmlToMarkdown(chunks, {
    origin: url,
    clean: { emptyLinks: true, emptyLinkText: true, emptyImages: true, selfLinkHeadings: true },
    plugins: { filter: { exclude: ['nav', 'svg'] } },
    hooks: [dropInlineImages],
  });
}
