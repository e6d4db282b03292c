import type { IncomingMessage } from 'node:http';
import { promisify } from 'node:util';
import { brotliDecompress, unzip } from 'node:zlib';
import { codeOf } from '@helve/system';

export const ACCEPT_ENCODING = 'gzip, br';

const DECOMPRESSORS = new Map([
  ['gzip', promisify(unzip)],
  ['x-gzip', promisify(unzip)],
  ['deflate', promisify(unzip)],
  ['br', promisify(brotliDecompress)],
]);

/** Returns undefined as soon as the body is known to be over the limit, before or after decompression. */
export async function readBody(response: IncomingMessage, maxBytes: number): Promise<Uint8Array | undefined> {
  if (Number(response.headers['content-length']) > maxBytes) return undefined;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > maxBytes) return undefined;
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  // Browsers ignore an encoding that they do not know, and some servers put the charset in this header.
  const decompress = DECOMPRESSORS.get(response.headers['content-encoding']?.toLowerCase() ?? '');
  if (!decompress || size === 0) return bytes;
  try {
    return await decompress(bytes, { maxOutputLength: maxBytes });
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') return undefined;
    throw new Error('the compressed response is damaged', { cause: error });
  }
}
