import { isUtf8 } from 'node:buffer';
import type { TextEncoding } from '@helve/core';
import { detectEncoding } from '@helve/system';
import { type Codec, damagedUtf8, INVALID, legacyCodec, UTF8 } from './codec.ts';
import { isSameEncoding, type TextFormat } from './format.ts';

export interface CodecChoice {
  codec: Codec;
  certainty: TextEncoding['certainty'];
  /** Other encodings that an uncertain file may be in. */
  alternatives?: string[];
}

/** A BOM takes precedence over the stated encoding, and that over detection. `body` is the bytes after the BOM. */
export function chooseCodec(body: Buffer, { wideCodec, bomSize }: TextFormat, stated?: string): CodecChoice {
  if (wideCodec) return { codec: wideCodec, certainty: bomSize > 0 || stated ? 'known' : 'guessed' };
  const isDeclaredUtf8 = bomSize > 0 || isSameEncoding(stated ?? '', UTF8.name);
  if (stated && !isDeclaredUtf8) return { codec: legacyCodec(stated), certainty: 'known' };
  if (isUtf8(body)) return { codec: UTF8, certainty: 'known' };
  if (isDeclaredUtf8) return { codec: damagedUtf8(), certainty: 'known' };
  const { name, ...detected } = detectEncoding(body);
  return { ...detected, codec: name === UTF8.name ? damagedUtf8() : narrowestCodec(name, body) };
}

/** GB18030 encodes any character, but in four-byte sequences that a program which expects GBK cannot read. */
function narrowestCodec(name: string, body: Buffer): Codec {
  const codec = legacyCodec(name);
  if (name !== 'GB18030') return codec;
  const gbk = legacyCodec('GBK');
  return gbk.encode(codec.decode(body).replaceAll(INVALID, '')) ? gbk : codec;
}

export const describeEncoding = ({ codec, certainty }: CodecChoice): TextEncoding => ({ name: codec.name, certainty });
