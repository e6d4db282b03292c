const MAX_WORDS = 1024;
const MAX_TEMPLATE_LENGTH = 4096;
const SEQUENCE = /^(?:(-?\d+)\.\.(-?\d+)|([a-z])\.\.([a-z])|([A-Z])\.\.([A-Z]))(?:\.\.[-+]?(\d+))?$/;

/**
 * Expands `{a,b}` and `{1..3}` in text whose quoted characters are escaped. Returns undefined if the result is too
 * large or cannot be predicted.
 */
export function expandBraces(template: string): string[] | undefined {
  const done: string[] = [];
  const pending = [template];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const words = expandFirst(next);
    if (words === undefined) done.push(next);
    else if (words.length === 0 || template.length > MAX_TEMPLATE_LENGTH) return undefined;
    else pending.push(...words.reverse());
    if (done.length + pending.length > MAX_WORDS) return undefined;
  }
  return done;
}

/**
 * Expands the leftmost brace group. Returns undefined if there is none, and an empty array if it cannot be expanded.
 */
function expandFirst(text: string): string[] | undefined {
  const open: number[][] = [];
  let first: { start: number; end: number; choices: string[] } | undefined;
  for (const { 0: mark, index } of text.matchAll(/\\.|[{,}]/gs)) {
    if (mark === '{') open.push([index]);
    if (mark === ',') open.at(-1)?.push(index);
    const cuts = mark === '}' ? open.pop() : undefined;
    if (cuts?.[0] === undefined || (first && first.start < cuts[0])) continue;
    const pieces = cuts.map((cut, at) => text.slice(cut + 1, cuts[at + 1] ?? index));
    const choices = pieces.length > 1 ? pieces : sequence(pieces.join(''));
    if (choices) first = { start: cuts[0], end: index + 1, choices };
    // Bash pairs the braces in `{a},b}` differently, so give up.
    else if (text.includes(',', index) && text.indexOf(',', index) < text.lastIndexOf('}')) return [];
  }
  return first?.choices.map((choice) => text.slice(0, first.start) + choice + text.slice(first.end));
}

function sequence(inside: string): string[] | undefined {
  const [, low, high, ...rest] = SEQUENCE.exec(inside) ?? [];
  if (rest.length === 0) return inside.includes('..') ? [] : undefined;
  const step = Number(rest.pop()) || 1;
  const letters = rest.flatMap((letter) => letter?.charCodeAt(0) ?? []);
  const [from = 0, to = 0] = low ? [Number(low), Number(high)] : letters;
  const length = Math.floor(Math.abs(to - from) / step) + 1;
  if (length > MAX_WORDS) return [];
  const width = /(^|\.)-?0\d/.test(`${low}.${high}`) ? Math.max(`${low}`.length, `${high}`.length) : 0;
  return Array.from({ length }, (_, at) => {
    const value = from + at * step * Math.sign(to - from);
    return low ? String(value).padStart(width, '0') : String.fromCharCode(value);
  });
}
