import { type Detection, detectEncoding } from './encoding/detect.ts';
import { detectLayout, type Layout } from './encoding/layout.ts';

/** A text file's bytes, and what they say. */
export interface Document extends Detection, Layout {
  bytes: Buffer;
  /** Decoded, without the BOM. */
  raw: string;
  /** As `raw`, with every line end as `\n`. */
  text: string;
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
