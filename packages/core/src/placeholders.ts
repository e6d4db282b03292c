import { ToolError } from './errors.ts';

const COMMENT_MARKS = /^\{?(?:\/\/+|\/\*+|#+|--|<!--|;+|%+|\(\*)|(?:\*\/\}?|-->|\*\))$/g;
/** Spread syntax, as in `...rest`, does not count. */
const ELLIPSIS = /\.{3}(?!\w+$)|…/;
const MAX_PLACEHOLDER_LENGTH = 120;

const CODE = `(?:code|file|content|implementation|logic|function|method|class|classes|component|module|import|export|test|case|route|handler|field|prop|propert(?:y|ies)|style|rule|config|configuration|setting|section|document|line|body|script|definition|entr(?:y|ies))s?`;
const EARLIER =
  '(?:all |the |your |keep )*(?:existing|previous|original|remaining|other|unchanged|rest|remainder|everything)';
const KEPT =
  '(?:unchanged|unmodified|untouched|omitted|(?:the )?same|as before|as is|as above|here)(?: as before| as above| below| above| here| for brevity)?';
const IS_KEPT = `(?:(?:is|are|remains?|stays?|goes|go|left|kept) )?${KEPT}`;

/** Each pattern matches all the words of a comment, so a sentence that only contains such words does not match. */
const PLACEHOLDERS: { pattern: RegExp; needsEllipsis?: boolean }[] = [
  // "rest of the file"
  { pattern: new RegExp(`^(?:the |keep )*(?:rest|remainder) of (?:\\w+ ){0,3}${CODE}(?: ${IS_KEPT})?$`) },
  // "other methods remain the same", "everything else unchanged"
  { pattern: new RegExp(`^${EARLIER}(?: else| (?:\\w+ ){0,3}${CODE})? ${IS_KEPT}$`) },
  // "keep existing code", "code omitted for brevity"
  { pattern: new RegExp(`^keep ${EARLIER} (?:\\w+ )?${CODE}$|^(?:\\w+ ){0,4}(?:omitted|truncated) for brevity$`) },
  // "... existing imports ..."
  { pattern: new RegExp(`^${EARLIER}(?: (?:\\w+ ){0,3}${CODE})?$|^rest of(?: \\w+){1,4}$`), needsEllipsis: true },
  // "... parseArgs unchanged ..."
  {
    pattern: /^(?:\w+ ){0,6}(?:unchanged|omitted|as before|(?:remains?|stays?) the same|no changes)$/,
    needsEllipsis: true,
  },
];

function isPlaceholder(line: string): boolean {
  if (line.length > MAX_PLACEHOLDER_LENGTH) return false;
  const text = line.replace(COMMENT_MARKS, '').trim();
  if (text === line && !/^(?:\.{3}\s|…|[[(]).*[^,;]$/.test(line)) return false;
  const words = text.toLowerCase().match(/\w+/g)?.join(' ') ?? '';
  // Without comment marks, "[rest]" or "(other)" is more likely to be code.
  if (text === line && !words.includes(' ')) return false;
  return PLACEHOLDERS.some(
    ({ pattern, needsEllipsis }) => (!needsEllipsis || ELLIPSIS.test(text)) && pattern.test(words),
  );
}

/**
 * Throws a ToolError if `after` drops lines of `before` and adds a comment that stands for them, such as
 * `// ... rest unchanged ...`. Models write these as if someone would merge the two texts.
 */
export function assertNoPlaceholder(path: string, before: string, after: string): void {
  // A fenced block in Markdown is an example, where leaving code out is normal.
  const checked = /\.(md|mdx|markdown)$/i.test(path) ? after.replace(/^ *(```|~~~)[\s\S]*?^ *\1/gm, '') : after;
  const placeholders = linesOf(checked).filter(isPlaceholder);
  if (placeholders.length === 0) return;
  const oldLines = linesOf(before);
  const [added] = subtract(placeholders, oldLines);
  const dropped = subtract(oldLines, linesOf(after)).length;
  if (added === undefined || dropped < 2) return;
  throw new ToolError(
    `The comment ${JSON.stringify(added)} looks like a placeholder, and ${dropped} lines of ${path} would be lost. Text is written exactly as given: write those lines out, or use Edit on only the lines that change. To delete them, leave the comment out.`,
  );
}

const linesOf = (text: string): string[] => text.split('\n').flatMap((line) => line.trim() || []);

/** Each line of `others` cancels one equal line. */
function subtract(lines: readonly string[], others: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const line of others) counts.set(line, (counts.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const left = counts.get(line) ?? 0;
    counts.set(line, left - 1);
    return left <= 0;
  });
}
