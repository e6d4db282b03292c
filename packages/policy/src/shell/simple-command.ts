// Analyses one simple command: its assignments, words and redirections.

import type { Assignment, Command } from 'unbash';
import { unknownArg } from '../command/args.ts';
import type { KnownOutput, ShellArg, ShellVariable } from '../command/types.ts';
import { setVariable } from './builtins.ts';
import { invoke } from './invoke.ts';
import type { StepRecorder } from './recorder.ts';
import { followRedirections } from './redirections.ts';
import { type ExitStates, type ShellState, withAnyStatus } from './state.ts';
import { followWithin } from './substitutions.ts';
import { expandValue, expandWord } from './words.ts';

export function followSimpleCommand(
  recorder: StepRecorder,
  node: Command,
  state: ShellState,
  piped?: KnownOutput,
): ExitStates {
  const { input, changesOutput } = followRedirections(recorder, node.redirects, state, piped);
  const variables: ShellVariable[] = [];
  let assigned = state;
  for (const each of node.prefix) {
    if (each.type !== 'Assignment') continue;
    const value = assignedValue(recorder, each, assigned);
    variables.push({ name: each.name, value });
    const isForRead = each.name === 'IFS' && node.name?.value === 'read';
    if (!isForRead) assigned = setVariable(recorder, assigned, each.name, value);
  }
  if (!node.name) return withAnyStatus([assigned]);

  const args = [node.name, ...node.args].flatMap((word) => {
    if (word.type === 'Word') return expandWord(recorder, word, state);
    const value = assignedValue(recorder, word, state);
    return { ...value, text: `${word.name}=${value.text}` };
  });
  // A name from a variable may be known, as in `x=git; $x`. Deny and ask rules then apply to it, but no allow pattern
  // does.
  const isNamePlain = !/[$`]/.test(node.name.text.replace(/^"?\$\{?(HOME|PWD)\}?"?\//, ''));
  if (!isNamePlain && !args[0]?.computed) recorder.addUnknown(`the computed command name ${node.name.text}`, true);
  const prefix = variables.map(({ name, value }) => `${name}=${value.text}`);
  const exits = invoke(recorder, { args, prefix, variables: [...state.exported, ...variables], input }, state);
  // A redirection that fails keeps the command from running.
  const canFail = node.redirects.some(
    (each) => each.type === 'Redirect' && !/^(\d|\/dev\/null)$/.test(each.target?.text ?? ''),
  );
  return {
    ok: exits.ok,
    failed: canFail ? [...exits.failed, state] : exits.failed,
    output: changesOutput ? undefined : exits.output,
  };
}

function assignedValue(recorder: StepRecorder, node: Assignment, state: ShellState): ShellArg {
  if (node.value.type === 'Word' && !node.index && !node.append) return expandValue(recorder, node.value, state);
  const hasIndex = node.value.type === 'ArrayValue' && node.value.elements.some(({ text }) => text.startsWith('['));
  if (node.index || hasIndex) recorder.addEvaluation(`an index of ${node.name}`);
  followWithin(recorder, node, state);
  return unknownArg(`$${node.name}`);
}
