import fs from 'node:fs';
import { isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';
import { attempt } from '@helve/system';
import { mentionOf } from '../../../agent/attachments/mentions.ts';
import { splitWords } from './words.ts';

/** A drag looks the same as a pasted path, and pasting the path of a key must not attach it. */
const ATTACHED_TYPES = /\.(png|jpe?g|gif|webp|bmp|tiff?|heic|avif|pdf)$/i;
const MAX_LENGTH = 10_000;

/** If a paste is only the paths of images or PDFs, as a terminal writes them after a drag, returns their mentions. */
export function draggedMentions(pasted: string): string | undefined {
  if (pasted.length > MAX_LENGTH) return undefined;
  const paths = [splitWords(pasted), pasted.trim().split('\n')]
    .map((words) => words.map((word) => attempt(() => fileURLToPath(word)) ?? word))
    .find((each) => each.length > 0 && each.every(isAttachable));
  return paths?.map(mentionOf).join(' ');
}

const isAttachable = (path: string): boolean => isAbsolute(path) && ATTACHED_TYPES.test(path) && fs.existsSync(path);
