import { type FileInfo, IMAGE_LIMITS, type ToolContext } from '@helve/core';
import { formatSize, type ReadResult } from '../utils.ts';

/** Returns an image in a format that the API accepts, or a notice for any other binary file. */
export async function readBinary({ path, realPath, size }: FileInfo, context: ToolContext): Promise<ReadResult> {
  const image = await context.files.readImage(realPath, IMAGE_LIMITS);
  if (!image) {
    return {
      content: `${path} is a binary file of ${formatSize(size)}, and is not shown. Use a command that knows its format.`,
      data: { kind: 'binary', path, size },
    };
  }
  const { bytes, mediaType, width, height, original } = image;
  const shrunk = original ? `, shrunk from ${original.width}×${original.height}` : '';
  return {
    content: [
      { type: 'image', mediaType, base64: Buffer.from(bytes).toString('base64') },
      { type: 'text', text: `${path}: ${width}×${height}${shrunk}` },
    ],
    data: { kind: 'image', path, mediaType, width, height, size, wasShrunk: original !== undefined },
  };
}
