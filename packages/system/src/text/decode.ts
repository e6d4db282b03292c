import { isUtf8 } from 'node:buffer';
import type { TextEncoding } from '@helve/core';
import { loadChardet, loadIconv } from '../libraries.ts';
import { countMatches, detectUnicodeForm } from './head.ts';

export interface DetectedEncoding extends TextEncoding {
  /** If the result is uncertain, the other encodings that chardet considers possible. */
  alternatives?: string[];
}

/** chardet scores from 0 to 100. It gives 10 to an encoding that is merely possible. */
const CONFIDENCE = { possible: 10, likely: 50 };
/** With fewer, chardet's score describes only the ASCII words around them. */
const MIN_NON_ASCII_BYTES = 5;
const DEFAULT_LEGACY_ENCODING = 'windows-1252';
/** A file that chardet gives the first name is nearly always written in the second, which extends it. */
const SUPERSETS: Record<string, string> = { 'ISO-8859-1': 'windows-1252', 'ISO-8859-9': 'windows-1254' };
const SAMPLE_SIZE = 32_768;

/** Decodes text in any encoding, without its byte order mark. An invalid byte becomes U+FFFD. */
export function decodeText(bytes: Buffer, encoding = detectEncoding(bytes).name): string {
  return encoding === 'UTF-8' ? new TextDecoder().decode(bytes) : loadIconv().decode(bytes, encoding);
}

/** Tries a byte order mark or UTF-16, then valid UTF-8, then chardet. */
export function detectEncoding(bytes: Buffer): DetectedEncoding {
  const form = detectUnicodeForm(bytes);
  if (form) return { name: form.name, certainty: form.bomSize > 0 ? 'known' : 'guessed' };
  return isUtf8(bytes) ? { name: 'UTF-8', certainty: 'known' } : guessEncoding(bytes);
}

function guessEncoding(bytes: Buffer): DetectedEncoding {
  const sample = sampleNonAsciiLines(bytes);
  const matches = loadChardet()
    .analyse(sample)
    .filter(({ name }) => !/^(UTF|ASCII|ISO-2022)/.test(name) && loadIconv().encodingExists(name))
    .map(({ name, confidence }) => ({ name: SUPERSETS[name] ?? name, confidence }));
  const alternatives = matches.map(({ name }) => name);
  if (isUtf8WithStrayBytes(sample)) return { name: 'UTF-8', certainty: 'uncertain', alternatives };

  const { name = DEFAULT_LEGACY_ENCODING, confidence = 0 } =
    matches.find((match) => match.confidence > CONFIDENCE.possible) ?? {};
  const hasEnoughEvidence = sample.filter((byte) => byte >= 0x80).length >= MIN_NON_ASCII_BYTES;
  if (confidence >= CONFIDENCE.likely && hasEnoughEvidence) return { name, certainty: 'guessed' };
  return { name, certainty: 'uncertain', alternatives };
}

/** chardet reports such a file as Latin, which would garble all of its valid characters. */
function isUtf8WithStrayBytes(sample: Buffer): boolean {
  const text = sample.toString();
  return countMatches(text, /[^\p{ASCII}\uFFFD]/gu) >= countMatches(text, /\uFFFD/g);
}

/** chardet is slow on large input, and given a whole source file it scores mostly the English in it. */
function sampleNonAsciiLines(bytes: Buffer): Buffer {
  const text = bytes.toString('latin1');
  let sample = '';
  let end = 0;
  for (const { 0: rest, index } of text.matchAll(/[\x80-\xff][^\n]{0,1000}\n?/g)) {
    const before = text.slice(Math.max(end, index - 200), index);
    sample += before.slice(before.lastIndexOf('\n') + 1) + rest;
    end = index + rest.length;
    if (sample.length >= SAMPLE_SIZE) break;
  }
  return Buffer.from(sample, 'latin1');
}
