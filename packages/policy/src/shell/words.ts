// Bash's expansions of one word, in bash's order: braces, `~`, variables and substitutions, splitting, globs.

import type { Word, WordPart } from 'unbash';
import { literalArg, unknownArg } from '../command/args.ts';
import { escapeGlob, expandGlob, isGlob, unescapeGlob } from '../command/glob.ts';
import type { ShellArg } from '../command/types.ts';
import { expandBraces } from './braces.ts';
import type { StepRecorder } from './recorder.ts';
import type { ShellState } from './state.ts';
import { substitute } from './substitutions.ts';

// A word is first converted to a template, in which quoted characters are escaped. These markers show where the word
// splits and where it had quotes. They are safe because shell text never contains a NUL.
const SPLIT = '\0s';
const QUOTES = '\0q';

interface WordTemplate {
  text: string;
  /** The parts whose value is only known at run time. */
  computedParts: NonNullable<ShellArg['computed']>[];
}

export function expandWord(recorder: StepRecorder, word: Word, state: ShellState): ShellArg[] {
  if (!word.parts && !word.text.includes('~')) return [literalArg(word.value)];
  const template = templateOf(recorder, word, state, false);
  if (template.computedParts.length > 0) return [computedArg(word, template)];
  const alternatives = template.text.includes('{') ? expandBraces(template.text) : [template.text];
  if (!alternatives) return [unknownArg(word.value)];
  recorder.spend(alternatives.length);
  return alternatives.flatMap((alternative) => {
    const expanded = expandTilde(alternative, state);
    if (expanded === undefined) return unknownArg(word.value);
    const fields = expanded.split(SPLIT).filter(Boolean);
    return fields.map((field) => expandField(recorder, field.replaceAll(QUOTES, ''), state));
  });
}

/** Expands a word that is neither split nor globbed: the value of an assignment, or a here-string. */
export function expandValue(
  recorder: StepRecorder,
  word: Pick<Word, 'text' | 'value' | 'parts'>,
  state: ShellState,
): ShellArg {
  const template = templateOf(recorder, word, state, true);
  if (template.computedParts.length > 0) return computedArg(word, template);
  const text = expandTilde(template.text, state);
  return text === undefined ? unknownArg(word.value) : literalArg(unescapeGlob(text.replaceAll(QUOTES, '')));
}

function templateOf(
  recorder: StepRecorder,
  word: Pick<Word, 'text' | 'parts'>,
  state: ShellState,
  isWhole: boolean,
): WordTemplate {
  const computedParts: WordTemplate['computedParts'] = [];
  const expandParts = (parts: readonly WordPart[], isQuoted: boolean): string =>
    parts.map((part) => expandPart(part, isQuoted)).join('');
  const expandPart = (part: WordPart, isQuoted: boolean): string => {
    switch (part.type) {
      case 'Literal':
        return isQuoted ? escapeGlob(part.value) : joinLines(part.text);
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return QUOTES + escapeGlob(part.value.split('\0', 1).join(''));
      case 'DoubleQuoted':
      case 'LocaleString':
        return QUOTES + expandParts(part.parts, true);
      case 'Glob':
        return part.parts ? `[${expandParts(part.parts, false)}]` : part.text;
      case 'BraceExpansion':
        return part.parts ? `{${expandParts(part.parts, false)}}` : joinLines(part.text);
      default: {
        const { text, computed } = substitute(recorder, part, state);
        const splits = !isQuoted && !isWhole;
        if (!computed) return splits ? text.replace(/[\\{},~]/g, '\\$&').replace(/[ \t\n]+/g, SPLIT) : escapeGlob(text);
        computedParts.push({ ...computed, maySplit: computed.maySplit && (splits || part.text.includes('@')) });
        return '';
      }
    }
  };
  return { text: word.parts ? expandParts(word.parts, false) : joinLines(word.text), computedParts };
}

const joinLines = (text: string): string => text.replace(/\\./gs, (pair) => (pair === '\\\n' ? '' : pair));

function computedArg({ value }: Pick<Word, 'value'>, { text, computedParts }: WordTemplate): ShellArg {
  const fixed = text.replaceAll(QUOTES, '');
  const maySplit =
    computedParts.some((computedPart) => computedPart.maySplit) ||
    fixed.includes(SPLIT) ||
    fixed.includes('{') ||
    isGlob(fixed);
  const areWords =
    computedParts.every((computedPart) => computedPart.origin?.kind === 'word') && !maySplit && !/^\\?-/.test(fixed);
  const origin = areWords || (computedParts.length === 1 && fixed === '') ? computedParts[0]?.origin : undefined;
  const startsPlainly = /^[\w./=]/.test(value) && !maySplit;
  const mayBeFlag = !startsPlainly && (!origin || computedParts.some((computedPart) => computedPart.mayBeFlag));
  return { text: value, computed: { maySplit, mayBeFlag, origin } };
}

/** Undefined for a folder that is not known, such as `~name`. Bash also expands the one in `of=~/file`. */
function expandTilde(template: string, { values: { HOME } }: ShellState): string | undefined {
  const [whole, before, user] = /^(\w+=)?~([\w.+-]*)(?=\/|$)/.exec(template) ?? [];
  if (whole === undefined) return template;
  if (user || !HOME || HOME.computed) return undefined;
  return (before ?? '') + escapeGlob(HOME.text) + template.slice(whole.length);
}

function expandField(recorder: StepRecorder, pattern: string, { cwd }: ShellState): ShellArg {
  const text = unescapeGlob(pattern);
  if (!isGlob(pattern)) return literalArg(text);
  const from = pattern.startsWith('/') ? '/' : cwd;
  const matches = from === undefined ? undefined : expandGlob(pattern, from, recorder.environment.inspector);
  if (!matches) return unknownArg(text);
  recorder.spend(1 + (matches.length >> 1));
  return matches.length > 0 ? { text, matches } : literalArg(text);
}
