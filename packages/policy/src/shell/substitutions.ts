// The parts of a word that start with `$`, a backtick or `<(`.
import { forEachChild, type ParameterExpansionPart, type ParsedScript, type SyntaxNode, type WordPart } from 'unbash';
import { literal, rowOf, unknownArg } from './args.ts';
import { nameMatcher } from './glob.ts';
import type { State } from './state.ts';
import type { Trace } from './trace.ts';
import type { Arg, Output } from './types.ts';

/** With no name in it, there is no text for bash to evaluate. */
const isNumeric = (text: string): boolean => /^[\d\s+*/%()<>=!&|^?:@-]*$/.test(text);

/** The part's value, as far as it is known. The commands inside it are added to the trace. */
export function substitute(trace: Trace, part: WordPart, state: State): Arg {
  switch (part.type) {
    case 'SimpleExpansion':
      return valueOfVariable(part.text.slice(1), part.text, state);
    case 'ParameterExpansion':
      if (part.text === `\${${part.parameter}}`) return valueOfVariable(part.parameter, part.text, state);
      if (canEvaluate(part)) trace.evaluates(`the expansion ${part.text}`);
      else {
        const value = operatedValue(part, state);
        if (value !== undefined) return literal(value);
      }
      break;
    case 'CommandExpansion':
    case 'ProcessSubstitution': {
      // `${ command; }` runs in the shell itself, where it can change the state.
      if (!part.script || part.text.startsWith('${')) trace.unknown(`the substitution ${part.text}`, !part.script);
      if (part.script && mayBeMisread(part.script, part.text))
        trace.unknown('a here-document in a compound substitution', true);
      const output = part.script && trace.follow(part.script, state).output;
      return part.type === 'ProcessSubstitution' ? literal('/dev/fd/63') : argFrom(output, part.text);
    }
    case 'ArithmeticExpansion':
      if (isNumeric(part.text.slice(1))) return argFrom({ kind: 'word' }, part.text);
      trace.evaluates('arithmetic');
      break;
  }
  followWithin(trace, part, state);
  return unknownArg(part.text);
}

/** Follows the substitutions under a node whose own value is of no use. */
export function followWithin(trace: Trace, node: SyntaxNode, state: State): void {
  trace.nested(() =>
    forEachChild(node, (child) => {
      if (/^(Parameter|Command|Arithmetic)Expansion$|^ProcessSubstitution$/.test(child.type)) {
        substitute(trace, child as WordPart, state);
      } else if (child.type === 'Script') trace.follow(child, state);
      else followWithin(trace, child, state);
    }),
  );
}

/** The word that a command's output makes. */
export function argFrom(output: Output | undefined, text: string): Arg {
  if (!output) return unknownArg(text);
  if (output.kind === 'text') return literal(output.text.replace(/(?<!\n)\n+$/, ''));
  return { text, computed: { maySplit: output.kind === 'names', mayBeFlag: false, origin: output } };
}

/** Bash 5.2 prints a substitution back to text before it runs it, and after a here-document it can drop a `;`. */
function mayBeMisread({ commands }: ParsedScript, text: string): boolean {
  const [only] = commands.length === 1 ? commands : [];
  const stages = only?.command.type === 'Pipeline' ? only.command.commands : [only?.command];
  return /(?<!<)<<(?!<)/.test(text) && stages.some((stage) => stage?.type !== 'Command');
}

function valueOfVariable(name: string, text: string, { cwd, values }: State): Arg {
  if (name === 'PWD' && cwd) return literal(cwd);
  if (/^[?$#!]$|^(E?UID|RANDOM)$/.test(name)) return argFrom({ kind: 'word' }, text);
  const value = rowOf(values, name) ?? unknownArg(text);
  // What was one word when it was assigned may be split where it is used.
  return value.computed ? argFrom(value.computed.origin, text) : value;
}

/** What `${HOME:?}` or `${file%.js}` comes to, if the variable is known and not empty. */
function operatedValue(
  { parameter, operation, index, prefix, text }: ParameterExpansionPart,
  state: State,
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
