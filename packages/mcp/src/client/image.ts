import type { ContentPart, ToolContext } from '@helve/core';
import { IMAGE_LIMITS, messageOf } from '@helve/core';

/**
 * The API rejects the whole conversation if one image is mislabelled, damaged or too large. A server's image is
 * therefore written to the temporary folder, and then validated and resized like any image file.
 */
export async function imagePart(base64: string, { files, tempDir }: ToolContext): Promise<ContentPart> {
  const file = `${tempDir}/image-${crypto.randomUUID().slice(0, 8)}`;
  try {
    await files.write(file, Buffer.from(base64.replace(/^data:[^,]*,/, ''), 'base64'));
    const image = await files.readImage(file, IMAGE_LIMITS);
    if (!image) throw new Error(`${file} is not PNG, JPEG, GIF or WebP.`);
    return { type: 'image', mediaType: image.mediaType, base64: Buffer.from(image.bytes).toString('base64') };
  } catch (error) {
    return { type: 'text', text: `[Left out: an image. ${messageOf(error)}]` };
  }
}
