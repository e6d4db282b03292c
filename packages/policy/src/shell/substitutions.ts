// Analyses the parts of a word that start with `$`, a backtick or `<(`.

import { forEachChild, type ParameterExpansionPart, type ParsedScript, type SyntaxNode, type WordPart } from 'unbash';
import { literalArg, unknownArg } from '../command/args.ts';
import { nameMatcher } from '../command/glob.ts';
import { lookUpRow } from '../command/lookup.ts';
import type { KnownOutput, ShellArg } from '../command/types.ts';
import type { StepRecorder } from './recorder.ts';
import type { ShellState } from './state.ts';

/** Arithmetic without variable names gives bash no text to evaluate. */
const isNumeric = (text: string): boolean => /^[\d\s+*/%()<>=!&|^?:@-]*$/.test(text);

/** Returns the part's value, as far as it is known, and records the commands inside it. */
export function substitute(recorder: StepRecorder, part: WordPart, state: ShellState): ShellArg {
  switch (part.type) {
    case 'SimpleExpansion':
      return valueOfVariable(part.text.slice(1), part.text, state);
    case 'ParameterExpansion':
      if (part.text === `\${${part.parameter}}`) return valueOfVariable(part.parameter, part.text, state);
      if (canEvaluate(part)) recorder.addEvaluation(`the expansion ${part.text}`);
      else {
        const value = valueAfterOperator(part, state);
        if (value !== undefined) return literalArg(value);
      }
      break;
    case 'CommandExpansion':
    case 'ProcessSubstitution': {
      // `${ command; }` runs in the shell itself, where it can change the state.
      if (!part.script || part.text.startsWith('${'))
        recorder.addUnknown(`the substitution ${part.text}`, !part.script);
      if (part.script && hitsHereDocumentBug(part.script, part.text))
        recorder.addUnknown('a here-document in a compound substitution', true);
      if (part.script && !part.text.startsWith('`') && hasHereDocument(part.script))
        recorder.add({ kind: 'substitutedHereDocument' });
      const output = part.script && recorder.follow(part.script, state).output;
      return part.type === 'ProcessSubstitution' ? literalArg('/dev/fd/63') : argFrom(output, part.text);
    }
    case 'ArithmeticExpansion':
      if (isNumeric(part.text.slice(1))) return argFrom({ kind: 'word' }, part.text);
      recorder.addEvaluation('arithmetic');
      break;
  }
  followWithin(recorder, part, state);
  return unknownArg(part.text);
}

/** Records the substitutions inside a node whose own value is not needed. */
export function followWithin(recorder: StepRecorder, node: SyntaxNode, state: ShellState): void {
  recorder.nested(() =>
    forEachChild(node, (child) => {
      if (/^(Parameter|Command|Arithmetic)Expansion$|^ProcessSubstitution$/.test(child.type)) {
        substitute(recorder, child as WordPart, state);
      } else if (child.type === 'Script') recorder.follow(child, state);
      else followWithin(recorder, child, state);
    }),
  );
}

/** The argument that results from substituting a command's output. */
export function argFrom(output: KnownOutput | undefined, text: string): ShellArg {
  if (!output) return unknownArg(text);
  if (output.kind === 'text') return literalArg(output.text.replace(/(?<!\n)\n+$/, ''));
  return { text, computed: { maySplit: output.kind === 'names', mayBeFlag: false, origin: output } };
}

function hasHereDocument(node: SyntaxNode): boolean {
  let isFound = node.type === 'HereDoc';
  forEachChild(node, (child) => {
    isFound ||= hasHereDocument(child);
  });
  return isFound;
}

/** Bash 5.2 prints a substitution back to text before it runs it, and after a here-document it can drop a `;`. */
function hitsHereDocumentBug({ commands }: ParsedScript, text: string): boolean {
  const [only] = commands.length === 1 ? commands : [];
  const stages = only?.command.type === 'Pipeline' ? only.command.commands : [only?.command];
  return /(?<!<)<<(?!<)/.test(text) && stages.some((stage) => stage?.type !== 'Command');
}

function valueOfVariable(name: string, text: string, { cwd, values }: ShellState): ShellArg {
  if (name === 'PWD' && cwd) return literalArg(cwd);
  if (/^[?$#!]$|^(E?UID|RANDOM)$/.test(name)) return argFrom({ kind: 'word' }, text);
  const value = lookUpRow(values, name) ?? unknownArg(text);
  // What was one word when it was assigned may be split where it is used.
  return value.computed ? argFrom(value.computed.origin, text) : value;
}

/** The value of an expansion such as `${HOME:?}` or `${file%.js}`, if the variable is known and not empty. */
function valueAfterOperator(
  { parameter, operation, index, prefix, text }: ParameterExpansionPart,
  state: ShellState,
): string | undefined {
  const { text: value, computed } = valueOfVariable(parameter, text, state);
  if (computed || value === '' || index || prefix) return undefined;
  if (operation?.type === 'Default') return /[-?]$/.test(operation.operator) ? value : undefined;
  if (operation?.type !== 'Remove' || !/^[\w./*-]{1,40}$/.test(operation.operand.text) || value.length > 300)
    return undefined;
  const matches = nameMatcher(operation.operand.text);
  const isFront = operation.operator.startsWith('#');
  const lengths = Array.from({ length: value.length + 1 }, (_, length) => length);
  for (const length of operation.operator.length === 2 ? lengths.reverse() : lengths) {
    const at = isFront ? length : value.length - length;
    const [head, tail] = [value.slice(0, at), value.slice(at)];
    if (isFront ? matches(head) : matches(tail)) return isFront ? tail : head;
  }
  return value;
}

function canEvaluate({ prefix, index, operation, parameter }: ParameterExpansionPart): boolean {
  if (prefix === '!' || !isNumeric(index?.text ?? '') || !/^(\w+|[@*#?$!-])$/.test(parameter)) return true;
  switch (operation?.type) {
    case 'Slice':
      return !isNumeric(operation.offset.text + (operation.length?.text ?? ''));
    case 'Default':
      // Between double quotes, single quotes in the operand do not quote.
      return operation.operator.endsWith('=') || /^[^']*'.*[$`]/s.test(operation.operand.text);
    default:
      return operation?.type === 'Transform' || operation?.type === 'Unknown';
  }
}
