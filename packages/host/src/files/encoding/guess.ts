// Which encoding a file is in that has no BOM and is not valid UTF-8.
import { type Codec, damagedUtf8, INVALID, legacyCodec } from './codec.ts';
import type { Detection } from './detect.ts';
import { countOf } from './layout.ts';

const SAMPLE_SIZE = 32_768;
/** How much of a line is sampled around each byte that is not ASCII. */
const REACH = 200;
const LF = 0x0a;

/** On chardet's scale of 100. A sentence scores above these, and a few characters far below. */
const MIN_CONFIDENCE = { doubleByte: 70, singleByte: 45 };
const MIN_SINGLE_BYTE_LEAD = 15;
/** With fewer, the score is for the words around them, and they may be stray bytes. */
const MIN_HIGH_BYTES = 4;
const FALLBACK = 'windows-1252';

/**
 * These share most of their byte ranges, and chardet often scores several at 100.
 * The first whose reading `looksRight` wins. `letters` is how many letters outside ASCII that reading has.
 */
const DOUBLE_BYTE: { name: string; looksRight(text: string, letters: number, highBytes: number): boolean }[] = [
  { name: 'Shift_JIS', looksRight: (text, letters) => countOf(text, /[\uff61-\uff9f]/g) < letters / 2 },
  { name: 'EUC-JP', looksRight: (text, letters) => countOf(text, /[\u3041-\u30ff]/g) > letters * 0.15 },
  { name: 'EUC-KR', looksRight: (text, letters) => countOf(text, /\p{sc=Hangul}/gu) > letters * 0.85 },
  // Two in five of Big5's second bytes are ASCII, and almost none of GBK's.
  { name: 'Big5', looksRight: (text, _, highBytes) => highBytes < countOf(text, /\P{ASCII}/gu) * 1.9 },
  { name: 'GB18030', looksRight: () => true },
];

/** Files that chardet gives the first name are nearly always written in the second, which extends it. */
const SUPERSETS: Record<string, string> = { 'ISO-8859-1': 'windows-1252', 'ISO-8859-9': 'windows-1254' };

interface Evidence {
  sample: Buffer;
  /** chardet's, the best first. */
  scores: { name: string; confidence: number }[];
  highBytes: number;
}

export async function guessEncoding(body: Buffer): Promise<Detection> {
  const sample = sampleOf(body);
  const utf8 = damagedUtf8();
  const asUtf8 = utf8.decode(sample);
  const invalid = countOf(asUtf8, /\uFFFD/g);
  const valid = countOf(asUtf8, /\P{ASCII}/gu) - invalid;
  if (valid > invalid * 3) return { codec: utf8, certainty: 'uncertain' };

  const evidence = await evidenceOf(sample);
  const readings = await doubleByteReadings(evidence);
  const sure = readings.find(({ isPlausible, confidence }) => isPlausible && confidence >= MIN_CONFIDENCE.doubleByte);
  if (sure) return { codec: await narrowest(sure.codec, sample), certainty: 'guessed' };
  const rivals = readings.filter(({ isValid }) => isValid).map(({ codec }) => codec);
  if (valid >= invalid) return { codec: utf8, certainty: 'uncertain', rivals };

  // English around a few Chinese characters scores high as Latin. But accents stand alone, and those bytes do not.
  const comeInPairs = countOf(sample.toString('latin1'), /[\x80-\xff]{2}/g) * 4 >= evidence.highBytes;
  const mayBeDoubleByte = comeInPairs && readings.some(({ isValid, isPlausible }) => isValid && isPlausible);
  const isPartlyUtf8 = valid * 10 > invalid;
  const codec = mayBeDoubleByte || isPartlyUtf8 ? undefined : await singleByteGuess(evidence);
  return codec
    ? { codec, certainty: 'guessed' }
    : { codec: await legacyCodec(FALLBACK), certainty: 'uncertain', rivals };
}

async function evidenceOf(sample: Buffer): Promise<Evidence> {
  const [{ analyse }, { default: iconv }] = await Promise.all([import('chardet'), import('iconv-lite')]);
  const scores = analyse(sample).filter(({ name }) => iconv.encodingExists(name) && !/^(UTF|ASCII)/.test(name));
  return { sample, scores, highBytes: countOf(sample.toString('latin1'), /[\x80-\xff]/g) };
}

interface Reading {
  codec: Codec;
  confidence: number;
  isValid: boolean;
  isPlausible: boolean;
}

async function doubleByteReadings({ sample, scores, highBytes }: Evidence): Promise<Reading[]> {
  const readings: Reading[] = [];
  for (const { name, looksRight } of DOUBLE_BYTE) {
    const confidence = scores.find((score) => score.name === name)?.confidence;
    if (confidence === undefined) continue;
    const codec = await legacyCodec(name);
    const text = codec.decode(sample);
    const isPlausible = looksRight(text, countOf(text, /(?!\p{ASCII})\p{L}/gu), highBytes);
    readings.push({ codec, confidence, isValid: !text.includes(INVALID), isPlausible });
  }
  return readings;
}

async function singleByteGuess({ sample, scores, highBytes }: Evidence): Promise<Codec | undefined> {
  const [best, second] = scores.filter(({ name }) => DOUBLE_BYTE.every((each) => each.name !== name));
  if (!best || best.confidence < MIN_CONFIDENCE.singleByte || highBytes < MIN_HIGH_BYTES) return undefined;
  if (best.confidence - (second?.confidence ?? 0) < MIN_SINGLE_BYTE_LEAD) return undefined;
  const codec = await legacyCodec(SUPERSETS[best.name] ?? best.name);
  return codec.decode(sample).includes(INVALID) ? undefined : codec;
}

/** GB18030 can hold any character, in four bytes that the programs which read a GBK file do not know. */
async function narrowest(codec: Codec, sample: Buffer): Promise<Codec> {
  if (codec.name !== 'GB18030') return codec;
  const gbk = await legacyCodec('GBK');
  return gbk.encode(codec.decode(sample).replaceAll(INVALID, '')) ? gbk : codec;
}

/** The text around the bytes that are not ASCII. Given a whole source file, chardet mostly judges its English. */
function sampleOf(body: Buffer): Buffer {
  const pieces: Buffer[] = [];
  let size = 0;
  let taken = 0;
  for (let at = 0; at < body.length && size < SAMPLE_SIZE; at++) {
    if ((body[at] ?? 0) < 0x80) continue;
    let start = at;
    while (start > taken && at - start < REACH && body[start - 1] !== LF) start--;
    // A byte below 0x30 is never part of a longer character, so the piece can end at one.
    const end = Math.min(body.length, at + SAMPLE_SIZE);
    taken = at;
    while (taken < end && body[taken] !== LF && (taken - at < REACH || (body[taken] ?? 0) >= 0x30)) taken++;
    pieces.push(body.subarray(start, taken), Buffer.of(LF));
    size += taken - start;
    at = taken;
  }
  return Buffer.concat(pieces);
}
