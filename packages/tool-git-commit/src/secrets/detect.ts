import { extname } from 'node:path';
import { RULES } from './rules.ts';

/** Where a secret lies in a text. It runs to the end of its last line, as not every rule knows where a value ends. */
interface Hit {
  what: string;
  start: number;
  end: number;
}

/** Texts are scanned in windows, which bounds what one pattern can cost. They overlap by more than any secret. */
const WINDOW = { size: 256 * 1024, overlap: 16 * 1024 };

/** The secrets in a text, in order and not overlapping. Some rules go by the ending of its `path`. */
export async function detect(text: string, path = ''): Promise<Hit[]> {
  const found: Hit[] = [];
  for (let offset = 0; offset < text.length; offset += WINDOW.size) {
    const window = text.slice(offset, offset + WINDOW.size + WINDOW.overlap);
    for (const { what, start, end } of [...(await applySecretlint(window, path)), ...applyRules(window, path)]) {
      found.push({ what, start: offset + start, end: offset + end });
    }
  }

  const hits: Hit[] = [];
  for (const hit of found.sort((one, other) => one.start - other.start)) {
    const last = hits.at(-1);
    if (!last || hit.start > last.end) hits.push({ ...hit, end: endOfLine(text, hit.end) });
    else if (hit.end > last.end) last.end = endOfLine(text, hit.end);
  }
  return hits;
}

function endOfLine(text: string, position: number): number {
  const end = text.indexOf('\n', position);
  return end < 0 ? text.length : end;
}

function* applyRules(text: string, path: string): Generator<Hit> {
  for (const { what, pattern, files, isSecret } of RULES) {
    if (files?.test(path) === false) continue;
    for (const { indices } of text.matchAll(pattern)) {
      const [start, end] = indices?.groups?.value ?? indices?.[0] ?? [0, 0];
      if (isSecret?.(text.slice(start, end)) !== false) yield { what, start, end };
    }
  }
}

/**
 * The first would let a comment switch the scan off. The second reads files for itself, and the keys that it knows
 * are found by our own rule, with their line.
 */
const UNUSED_RULES = /-(?:filter-comments|gcp)$/;

async function applySecretlint(content: string, path: string): Promise<Hit[]> {
  const [{ lintSource }, { rules }, { secretLintProfiler }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
    import('@secretlint/profiler'),
  ]);
  // It is on by default, and keeps a record of every rule's run on every file for as long as the process lives.
  secretLintProfiler.setEnabled(false);
  const used = rules.filter(({ meta }) => !UNUSED_RULES.test(meta.id)).map((rule) => ({ id: rule.meta.id, rule }));
  const { messages } = await lintSource({
    source: { content, filePath: path || 'text', ext: extname(path), contentType: 'text' },
    options: { config: { rules: used }, noPhysicFilePath: true },
  });
  // A message's own text quotes the secret, so the finding is named after its rule.
  return messages.map(({ ruleId, range: [start, end] }) => ({ what: nameOf(ruleId), start, end }));
}

const NAMES: Record<string, string> = {
  privatekey: 'a private key',
  basicauth: 'a password in a URL',
  'database-connection-string': 'a password in a URL',
};

function nameOf(ruleId: string): string {
  const service = ruleId.replace('@secretlint/secretlint-rule-', '');
  return NAMES[service] ?? `a token or key for ${service}`;
}
