import { extname } from 'node:path';
import { SECRET_RULES } from './rules.ts';

/** The position of a secret. It extends to the end of the line, because not every rule knows where a value ends. */
interface SecretMatch {
  what: string;
  start: number;
  end: number;
}

/** Text is scanned in windows to bound the cost of a pattern. The overlap is longer than any secret. */
const WINDOW = { size: 256 * 1024, overlap: 16 * 1024 };

/** Returns sorted matches that do not overlap. Some rules depend on the extension of `path`. */
export async function findSecrets(text: string, path = ''): Promise<SecretMatch[]> {
  const found: SecretMatch[] = [];
  for (let offset = 0; offset < text.length; offset += WINDOW.size) {
    const window = text.slice(offset, offset + WINDOW.size + WINDOW.overlap);
    for (const { what, start, end } of [...(await applySecretlint(window, path)), ...applyRules(window, path)]) {
      found.push({ what, start: offset + start, end: offset + end });
    }
  }

  const hits: SecretMatch[] = [];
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

function* applyRules(text: string, path: string): Generator<SecretMatch> {
  for (const { what, pattern, files, isSecret } of SECRET_RULES) {
    if (files?.test(path) === false) continue;
    for (const { indices } of text.matchAll(pattern)) {
      const [start, end] = indices?.groups?.value ?? indices?.[0] ?? [0, 0];
      if (isSecret?.(text.slice(start, end)) !== false) yield { what, start, end };
    }
  }
}

/**
 * `filter-comments` would let a comment turn the scan off. `gcp` reads files by itself, and the private key rule
 * already finds its keys, with their line numbers.
 */
const UNUSED_RULES = /-(?:filter-comments|gcp)$/;

async function applySecretlint(content: string, path: string): Promise<SecretMatch[]> {
  const [{ lintSource }, { rules }, { secretLintProfiler }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
    import('@secretlint/profiler'),
  ]);
  // The profiler is on by default, and keeps a record of every rule run until the process exits.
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
