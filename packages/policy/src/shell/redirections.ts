// Analyses a command's redirections, here-documents and here-strings.

import type { DoubleQuotedPart, HereDoc, Redirect, Redirection } from 'unbash';
import { literalArg, withGlobMatches } from '../command/args.ts';
import type { KnownOutput, ShellArg } from '../command/types.ts';
import type { StepRecorder } from './recorder.ts';
import type { ShellState } from './state.ts';
import { expandValue, expandWord } from './words.ts';

/** Records the files that the redirections open, and returns what is then known about standard input. */
export function followRedirections(
  recorder: StepRecorder,
  redirections: readonly Redirection[],
  state: ShellState,
  piped?: KnownOutput,
): { input?: KnownOutput; changesOutput: boolean } {
  let input = piped;
  let changesOutput = false;
  for (const node of redirections) {
    const { descriptor, operator } = node;
    if (descriptor?.type === 'FileDescriptorVariable') recorder.addEvaluation(`the redirection {${descriptor.name}}`);
    let text: ShellArg | undefined;
    if (node.type === 'Redirect') openFile(recorder, node, state);
    else if (node.type === 'HereDoc') text = bodyOf(recorder, node, state);
    else if (node.target) text = expandValue(recorder, node.target, state);
    const number = descriptor?.type === 'FileDescriptor' ? descriptor.value : operator.startsWith('<') ? 0 : 1;
    if (number === 0) input = text && (text.computed ? text.computed.origin : { kind: 'text', text: text.text });
    changesOutput ||= number === 1 || operator === '>&';
  }
  return { input, changesOutput };
}

function openFile(recorder: StepRecorder, { operator, target }: Redirect, state: ShellState): void {
  for (const path of target ? withGlobMatches(expandWord(recorder, target, state)) : []) {
    if (operator.endsWith('&') && /^(\d+-?|-)$/.test(path.text)) continue;
    // Bash expands the target of `>&` twice.
    if (operator.endsWith('&') && (path.computed || /[$`~*?[{'"\\]/.test(path.text))) {
      recorder.addUnknown(`the redirection to ${path.text}`, true);
    }
    if (operator.includes('<')) recorder.add({ kind: 'redirection', access: 'read', path, cwd: state.cwd });
    if (operator.includes('>')) recorder.add({ kind: 'redirection', access: 'write', path, cwd: state.cwd });
  }
}

function bodyOf(recorder: StepRecorder, { body, delimiter, operator }: HereDoc, state: ShellState): ShellArg {
  const { text, parts } = body;
  let value = literalArg(delimiter?.quoted ? text : text.replace(/\\([\\$`])|\\\n/g, '$1'));
  if (parts) {
    const quoted = { ...body, type: 'DoubleQuoted', parts } as DoubleQuotedPart;
    value = expandValue(recorder, { text, value: text, parts: [quoted] }, state);
  }
  return operator === '<<-' ? { ...value, text: value.text.replace(/^\t+/gm, '') } : value;
}
