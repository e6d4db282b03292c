// One simple command: its assignments, words and redirections.
import type { Assignment, Command, DoubleQuotedPart, HereDoc, Redirect, Redirection } from 'unbash';
import { literal, spread, unknownArg } from './args.ts';
import { setVariable } from './builtins.ts';
import { invoke } from './invoke.ts';
import { either, type Flow, type State } from './state.ts';
import { followWithin } from './substitutions.ts';
import type { Trace } from './trace.ts';
import type { Arg, Output, Variable } from './types.ts';
import { expandValue, expandWord } from './words.ts';

export function followSimple(trace: Trace, node: Command, state: State, piped?: Output): Flow {
  const { input, changesOutput } = followRedirections(trace, node.redirects, state, piped);
  const variables: Variable[] = [];
  let assigned = state;
  for (const each of node.prefix) {
    if (each.type !== 'Assignment') continue;
    const value = assignedValue(trace, each, assigned);
    variables.push({ name: each.name, value });
    const isForRead = each.name === 'IFS' && node.name?.value === 'read';
    if (!isForRead) assigned = setVariable(trace, assigned, each.name, value);
  }
  if (!node.name) return either([assigned]);

  const args = [node.name, ...node.args].flatMap((word) => {
    if (word.type === 'Word') return expandWord(trace, word, state);
    const value = assignedValue(trace, word, state);
    return { ...value, text: `${word.name}=${value.text}` };
  });
  // The name may well be known, as in `x=git; $x`. It is then held to the restrictions, but matched to no pattern.
  const isNamePlain = !/[$`]/.test(node.name.text.replace(/^"?\$\{?(HOME|PWD)\}?"?\//, ''));
  if (!isNamePlain && !args[0]?.computed) trace.unknown(`the computed command name ${node.name.text}`, true);
  const prefix = variables.map(({ name, value }) => `${name}=${value.text}`);
  const flow = invoke(trace, { args, prefix, variables: [...state.exported, ...variables], input }, state);
  // A redirection that fails keeps the command from running.
  const canFail = node.redirects.some(
    (each) => each.type === 'Redirect' && !/^(\d|\/dev\/null)$/.test(each.target?.text ?? ''),
  );
  return {
    ok: flow.ok,
    failed: canFail ? [...flow.failed, state] : flow.failed,
    output: changesOutput ? undefined : flow.output,
  };
}

function assignedValue(trace: Trace, node: Assignment, state: State): Arg {
  if (node.value.type === 'Word' && !node.index && !node.append) return expandValue(trace, node.value, state);
  const hasIndex = node.value.type === 'ArrayValue' && node.value.elements.some(({ text }) => text.startsWith('['));
  if (node.index || hasIndex) trace.evaluates(`an index of ${node.name}`);
  followWithin(trace, node, state);
  return unknownArg(`$${node.name}`);
}

/** Adds the files that are opened, and gives what is then known about standard input. */
export function followRedirections(
  trace: Trace,
  redirections: readonly Redirection[],
  state: State,
  piped?: Output,
): { input?: Output; changesOutput: boolean } {
  let input = piped;
  let changesOutput = false;
  for (const node of redirections) {
    const { descriptor, operator } = node;
    if (descriptor?.type === 'FileDescriptorVariable') trace.evaluates(`the redirection {${descriptor.name}}`);
    let text: Arg | undefined;
    if (node.type === 'Redirect') openFile(trace, node, state);
    else if (node.type === 'HereDoc') text = bodyOf(trace, node, state);
    else if (node.target) text = expandValue(trace, node.target, state);
    const number = descriptor?.type === 'FileDescriptor' ? descriptor.value : operator.startsWith('<') ? 0 : 1;
    if (number === 0) input = text && (text.computed ? text.computed.origin : { kind: 'text', text: text.text });
    changesOutput ||= number === 1 || operator === '>&';
  }
  return { input, changesOutput };
}

function openFile(trace: Trace, { operator, target }: Redirect, state: State): void {
  for (const path of target ? spread(expandWord(trace, target, state)) : []) {
    if (operator.endsWith('&') && /^(\d+-?|-)$/.test(path.text)) continue;
    // Bash expands the target of `>&` twice.
    if (operator.endsWith('&') && (path.computed || /[$`~*?[{'"\\]/.test(path.text))) {
      trace.unknown(`the redirection to ${path.text}`, true);
    }
    if (operator.includes('<')) trace.add({ kind: 'redirection', access: 'read', path, cwd: state.cwd });
    if (operator.includes('>')) trace.add({ kind: 'redirection', access: 'write', path, cwd: state.cwd });
  }
}

function bodyOf(trace: Trace, { body, delimiter, operator }: HereDoc, state: State): Arg {
  const { text, parts } = body;
  let value = literal(delimiter?.quoted ? text : text.replace(/\\([\\$`])|\\\n/g, '$1'));
  if (parts) {
    const quoted = { ...body, type: 'DoubleQuoted', parts } as DoubleQuotedPart;
    value = expandValue(trace, { text, value: text, parts: [quoted] }, state);
  }
  return operator === '<<-' ? { ...value, text: value.text.replace(/^\t+/gm, '') } : value;
}
