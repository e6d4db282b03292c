import { type FetchResponse, pluralize, ToolError } from '@helve/core';
import { isPdf, openPdf } from '@helve/pdf';
import { decodeBuffer } from 'encoding-sniffer';

const HTML_TYPE = /^(text\/html|application\/xhtml\+xml)$/;
const MEDIA_TYPE = /^(image|audio|video|font)\/(?!svg)/;
const BOM_SIZE = 3;

/** Yields a response's text in pieces, so that the caller can stop converting when it has enough. */
export async function* convert({ url, status, contentType, body }: FetchResponse): AsyncGenerator<string> {
  if (isPdf(body)) return yield* pdfPages(body, url);
  const type = /^[\w.+-]+\/[\w.+-]+/.exec(contentType)?.[0].toLowerCase() ?? '';
  const isHtml = HTML_TYPE.test(type);
  const text = decodeBuffer(Buffer.from(body), {
    transportLayerEncodingLabel: /;\s*charset="?([\w.:-]+)/i.exec(contentType)?.[1],
    defaultEncoding: 'utf-8',
    // Only HTML declares its charset in a tag.
    maxBytes: isHtml ? undefined : BOM_SIZE,
  });
  if (MEDIA_TYPE.test(type) || (!type.startsWith('text/') && text.includes('\0'))) {
    // For a failed request, the status says more than the type does.
    if (status >= 300) return;
    throw new ToolError(
      `${url} is not text (${type || 'no type'}, ${pluralize(body.length, 'byte')}). Download it with a command instead.`,
    );
  }
  if (isHtml) yield* (await import('./html.ts')).htmlToMarkdown(text, url);
  else yield text;
}

async function* pdfPages(bytes: Uint8Array, url: string): AsyncGenerator<string> {
  const pdf = await openPdf(bytes, url);
  try {
    for (let page = 1; page <= pdf.totalPages; page++) yield `${page > 1 ? '\n\n' : ''}${await pdf.pageText(page)}`;
  } finally {
    await pdf.close();
  }
}
