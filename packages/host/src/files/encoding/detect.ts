import { isUtf8 } from 'node:buffer';
import type { TextEncoding } from '@helve/core';
import { type Codec, damagedUtf8, legacyCodec, UTF8 } from './codec.ts';
import { guessEncoding } from './guess.ts';
import { isSameName, type Layout } from './layout.ts';

export interface Detection {
  codec: Codec;
  certainty: TextEncoding['certainty'];
  /** Double-byte encodings that an uncertain file may really be in. */
  rivals?: Codec[];
}

/** In order: a BOM, UTF-16's zeros, the caller's word, valid UTF-8, a guess. `body` is the bytes after the BOM. */
export async function detectEncoding(body: Buffer, { wide, bomSize }: Layout, stated?: string): Promise<Detection> {
  if (wide) return { codec: wide, certainty: bomSize > 0 || stated ? 'known' : 'guessed' };
  const isDeclaredUtf8 = bomSize > 0 || isSameName(stated ?? '', UTF8.name);
  if (stated && !isDeclaredUtf8) return { codec: await legacyCodec(stated), certainty: 'known' };
  if (isUtf8(body)) return { codec: UTF8, certainty: 'known' };
  return isDeclaredUtf8 ? { codec: damagedUtf8(), certainty: 'known' } : guessEncoding(body);
}

export const describeEncoding = ({ codec, certainty }: Detection): TextEncoding => ({ name: codec.name, certainty });
