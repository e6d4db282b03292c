import { type Detection, detectEncoding } from './encoding/detect.ts';
import { detectLayout, HEAD_SIZE, type Layout } from './encoding/layout.ts';
import { type Place, readRange } from './source.ts';

/** A text file's bytes, and what they say. */
export interface Document extends Detection, Layout {
  bytes: Buffer;
  /** Decoded, without the BOM. */
  raw: string;
  /** As `raw`, with every line end as `\n`. */
  text: string;
}

/** Undefined if the file is binary. Its head tells that, so a binary file of any size costs little. */
export async function loadDocument(place: Place, stated?: string): Promise<Document | undefined> {
  const head = readRange(place, 0, HEAD_SIZE);
  if (!detectLayout(head, stated)) return undefined;
  return parseDocument(head.length < HEAD_SIZE ? head : readRange(place), stated);
}

/** Undefined if the bytes are not text. `stated` counts only where the bytes do not speak for themselves. */
export async function parseDocument(bytes: Buffer, stated?: string): Promise<Document | undefined> {
  const detected = await detect(bytes);
  const format = stated && detected?.certainty !== 'known' ? await detect(bytes, stated) : detected;
  if (!format) return undefined;
  const raw = format.codec.decode(bytes.subarray(format.bomSize));
  const text = raw.includes('\r') ? raw.replace(format.separator === '\r' ? /\r\n?/g : /\r\n/g, '\n') : raw;
  return { ...format, bytes, raw, text };
}

async function detect(bytes: Buffer, stated?: string): Promise<(Detection & Layout) | undefined> {
  const layout = detectLayout(bytes, stated);
  return layout && { ...layout, ...(await detectEncoding(bytes.subarray(layout.bomSize), layout, stated)) };
}
