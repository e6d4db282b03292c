import { fileURLToPath } from 'node:url';
import { type ContentBlock, RequestError } from '@agentclientprotocol/sdk';
import { mentionOf } from '../../agent/attachments/mentions.ts';
import type { Attachments } from '../../agent/types.ts';

interface Prompt extends Required<Attachments> {
  text: string;
}

/**
 * A linked file becomes an `@` mention. It does not count as typed, because an editor may link the open file by itself.
 * Embedded text follows the user's words, so that a slash command stays at the start.
 */
export function parsePrompt(blocks: readonly ContentBlock[]): Prompt {
  const embedded: string[] = [];
  const images: Prompt['images'][number][] = [];

  function addImage(base64: string): string {
    const name = `[Image ${images.length + 1}]`;
    images.push({ name, bytes: Buffer.from(base64, 'base64') });
    return name;
  }

  function wordsFor(block: ContentBlock): string {
    if (block.type === 'text') return block.text;
    if (block.type === 'image') return addImage(block.data);
    if (block.type === 'resource_link') return nameOf(block.uri, mentionOf);
    if (block.type === 'audio') throw RequestError.invalidParams(undefined, 'Helve cannot take audio. Send text.');
    const { resource } = block;
    // Read knows what to do with a binary file, such as a PDF.
    if ('blob' in resource)
      return resource.mimeType?.startsWith('image/') ? addImage(resource.blob) : nameOf(resource.uri, mentionOf);
    const name = nameOf(resource.uri);
    embedded.push(`<attachment source=${JSON.stringify(name)}>\n${resource.text}\n</attachment>`);
    return name;
  }

  const words = blocks.map(wordsFor).reduce(joinWords, '');
  const typed = blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join(' ');
  return { text: [words, ...embedded].join('\n\n'), typed, images };
}

const joinWords = (a: string, b: string): string => (/\S\S/.test(a.slice(-1) + b.charAt(0)) ? `${a} ${b}` : a + b);

/** A file's URI becomes its path, followed by any fragment, in which editors name the selected lines. */
function nameOf(uri: string, format: (path: string) => string = String): string {
  return uri.startsWith('file:///') ? format(fileURLToPath(uri)) + new URL(uri).hash : uri;
}
