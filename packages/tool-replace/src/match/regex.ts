// This uses RE2 because under Bun a running RegExp cannot be stopped, and one that backtracks for too long
// reports "no match". RE2JS does not backtrack, and as plain JavaScript it can be stopped anywhere.
import { createContext, Script } from 'node:vm';
import { messageOf, type TextEdit, ToolError } from '@helve/core';
import { type Matcher as Match, RE2JS } from 're2js';
import { REGEX_BUDGET_MS } from '../constants.ts';
import type { Matcher } from './text.ts';

/** Each part is literal text or a group number. */
type ReplacementTemplate = (string | number)[];

export function regexMatcher(pattern: string, replacement: string): Matcher {
  const regex = compile(pattern);
  const template = parseTemplate(replacement, regex);
  const withinBudget = createBudget();
  return (text, limit) =>
    withinBudget(() => {
      const edits: TextEdit[] = [];
      // Most files have no match, and `test` finds that out many times faster than `find`.
      if (!regex.test(text)) return edits;
      for (const match = regex.matcher(text); edits.length < limit && match.find(); ) {
        const [start, end] = [match.start(), match.end()];
        if (start === end && isRedundantEmptyMatch(text, start, edits.at(-1))) continue;
        edits.push({ start, end, text: fill(template, match) });
      }
      return edits;
    });
}

/** As in sed, an empty match is skipped directly after another match, and after the final line ending. */
function isRedundantEmptyMatch(text: string, at: number, previous: TextEdit | undefined): boolean {
  return previous?.end === at || (at === text.length && (at === 0 || text.endsWith('\n')));
}

function compile(pattern: string): RE2JS {
  try {
    return RE2JS.compile(pattern, RE2JS.MULTILINE | RE2JS.LOOKBEHINDS);
  } catch (error) {
    const advice = /\(\?[=!]|\\[1-9]/.test(pattern)
      ? 'It has no lookahead or backreference: capture the text beside the match, and put it back with $1.'
      : 'For plain text, use mode literal.';
    throw new ToolError(`pattern is not valid RE2 (${messageOf(error)}). ${advice}`, { cause: error });
  }
}

/**
 * A reference to a missing group is an error, because keeping or dropping it would damage every file.
 * `$name` and `${name}`, the Go and Rust syntax, also occur in ordinary code, so they are groups only if one has that name.
 */
function parseTemplate(replacement: string, regex: RE2JS): ReplacementTemplate {
  return replacement.split(/(\$(?:[$&]|\d+|\w+|<\w+>|\{\w+\})|\\[1-9])/).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part === '$$') return '$';
    if (part === '$&') return 0;
    const name = part.replace(/\W/g, '');
    const group = /^\d+$/.test(name) ? Number(name) : regex.namedGroups()[name];
    const exists = typeof group === 'number' && group <= regex.groupCount();
    if (part.startsWith('\\')) {
      if (exists) throw new ToolError(`In replacement, write a group as $${name}, not ${part}.`);
      return part;
    }
    if (exists) return group;
    if (/^\$\{?[a-z_]/i.test(part)) return part;
    throw new ToolError(
      `replacement names ${part}, but pattern has no such group. Write $$ for a dollar sign, and $<1> before a digit.`,
    );
  });
}

function fill(template: ReplacementTemplate, match: Match): string {
  return template.map((part) => (typeof part === 'string' ? part : (match.group(part) ?? ''))).join('');
}

/** Limits the total time. Each search is linear, but one search per match can still be quadratic in the file's length. */
function createBudget(): <Value>(work: () => Value) => Value {
  const script = new Script('work()');
  const scope = createContext({});
  let remaining = REGEX_BUDGET_MS;
  return (work) => {
    const startedAt = performance.now();
    scope.work = work;
    try {
      if (remaining > 0) return script.runInContext(scope, { timeout: Math.ceil(remaining) });
    } catch (error) {
      // Node creates this error in the script's own realm, where `instanceof Error` is false.
      if (Object(error).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    } finally {
      remaining -= performance.now() - startedAt;
    }
    throw new ToolError(
      `pattern ran for over ${REGEX_BUDGET_MS / 1000} s, and was stopped. Simplify it, or narrow the glob.`,
    );
  };
}
