// Bash's expansions of one word, in bash's order: braces, `~`, variables and substitutions, splitting, globs.
import type { Word, WordPart } from 'unbash';
import { literal, unknownArg } from './args.ts';
import { expandBraces } from './braces.ts';
import { escapeGlob, expandGlob, isGlob, unescapeGlob } from './glob.ts';
import type { State } from './state.ts';
import { substitute } from './substitutions.ts';
import type { Trace } from './trace.ts';
import type { Arg } from './types.ts';

// A word is first written as a template, in which quoted characters are escaped. Shell text never holds a NUL.
const SPLIT = '\0s';
const QUOTES = '\0q';

interface Template {
  text: string;
  /** The parts whose value is only known at run time. */
  holes: NonNullable<Arg['computed']>[];
}

export function expandWord(trace: Trace, word: Word, state: State): Arg[] {
  if (!word.parts && !word.text.includes('~')) return [literal(word.value)];
  const template = templateOf(trace, word, state, false);
  if (template.holes.length > 0) return [computedArg(word, template)];
  const alternatives = template.text.includes('{') ? expandBraces(template.text) : [template.text];
  if (!alternatives) return [unknownArg(word.value)];
  trace.spend(alternatives.length);
  return alternatives.flatMap((alternative) => {
    const expanded = expandTilde(alternative, state);
    if (expanded === undefined) return unknownArg(word.value);
    const fields = expanded.split(SPLIT).filter(Boolean);
    return fields.map((field) => globbed(trace, field.replaceAll(QUOTES, ''), state));
  });
}

/** Expands a word that is neither split nor globbed: the value of an assignment, or a here-string. */
export function expandValue(trace: Trace, word: Pick<Word, 'text' | 'value' | 'parts'>, state: State): Arg {
  const template = templateOf(trace, word, state, true);
  if (template.holes.length > 0) return computedArg(word, template);
  const text = expandTilde(template.text, state);
  return text === undefined ? unknownArg(word.value) : literal(unescapeGlob(text.replaceAll(QUOTES, '')));
}

function templateOf(trace: Trace, word: Pick<Word, 'text' | 'parts'>, state: State, isWhole: boolean): Template {
  const holes: Template['holes'] = [];
  const all = (parts: readonly WordPart[], isQuoted: boolean): string =>
    parts.map((part) => one(part, isQuoted)).join('');
  const one = (part: WordPart, isQuoted: boolean): string => {
    switch (part.type) {
      case 'Literal':
        return isQuoted ? escapeGlob(part.value) : joinLines(part.text);
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return QUOTES + escapeGlob(part.value.split('\0', 1).join(''));
      case 'DoubleQuoted':
      case 'LocaleString':
        return QUOTES + all(part.parts, true);
      case 'Glob':
        return part.parts ? `[${all(part.parts, false)}]` : part.text;
      case 'BraceExpansion':
        return part.parts ? `{${all(part.parts, false)}}` : joinLines(part.text);
      default: {
        const { text, computed } = substitute(trace, part, state);
        const splits = !isQuoted && !isWhole;
        if (!computed) return splits ? text.replace(/[\\{},~]/g, '\\$&').replace(/[ \t\n]+/g, SPLIT) : escapeGlob(text);
        holes.push({ ...computed, maySplit: computed.maySplit && (splits || part.text.includes('@')) });
        return '';
      }
    }
  };
  return { text: word.parts ? all(word.parts, false) : joinLines(word.text), holes };
}

const joinLines = (text: string): string => text.replace(/\\./gs, (pair) => (pair === '\\\n' ? '' : pair));

function computedArg({ value }: Pick<Word, 'value'>, { text, holes }: Template): Arg {
  const fixed = text.replaceAll(QUOTES, '');
  const maySplit = holes.some((hole) => hole.maySplit) || fixed.includes(SPLIT) || fixed.includes('{') || isGlob(fixed);
  const areWords = holes.every((hole) => hole.origin?.kind === 'word') && !maySplit && !/^\\?-/.test(fixed);
  const origin = areWords || (holes.length === 1 && fixed === '') ? holes[0]?.origin : undefined;
  const startsPlainly = /^[\w./=]/.test(value) && !maySplit;
  const mayBeFlag = !startsPlainly && (!origin || holes.some((hole) => hole.mayBeFlag));
  return { text: value, computed: { maySplit, mayBeFlag, origin } };
}

/** Undefined for a folder that is not known, such as `~name`. Bash also expands the one in `of=~/file`. */
function expandTilde(template: string, { values: { HOME } }: State): string | undefined {
  const [whole, before, user] = /^(\w+=)?~([\w.+-]*)(?=\/|$)/.exec(template) ?? [];
  if (whole === undefined) return template;
  if (user || !HOME || HOME.computed) return undefined;
  return (before ?? '') + escapeGlob(HOME.text) + template.slice(whole.length);
}

function globbed(trace: Trace, pattern: string, { cwd }: State): Arg {
  const text = unescapeGlob(pattern);
  if (!isGlob(pattern)) return literal(text);
  const from = pattern.startsWith('/') ? '/' : cwd;
  const matches = from === undefined ? undefined : expandGlob(pattern, from, trace.surroundings.inspector);
  if (!matches) return unknownArg(text);
  trace.spend(1 + (matches.length >> 1));
  return matches.length > 0 ? { text, matches } : literal(text);
}
