// Follows a script's control flow, and tracks every state that the shell could be in.

import { type CompoundList, type For, type ParsedScript, parse, type Statement, type While } from 'unbash';
import { unknownArg, withGlobMatches } from '../command/args.ts';
import type { KnownOutput } from '../command/types.ts';
import { setVariable } from './builtins.ts';
import { type StepRecorder, TooComplexError } from './recorder.ts';
import { followRedirections } from './redirections.ts';
import { followSimpleCommand } from './simple-command.ts';
import {
  allExitStates,
  distinctStates,
  type ExitStates,
  forgetValues,
  mergeStates,
  type ShellState,
  withAnyStatus,
} from './state.ts';
import { followWithin } from './substitutions.ts';
import { expandWord } from './words.ts';

type ShellNode = Statement['command'] | CompoundList;

const MAX_SCRIPT_LENGTH = 200_000;
const MAX_OPEN_BRACKETS = 200;
const MAX_ITERATIONS = 300;

export function followScript(
  recorder: StepRecorder,
  source: ParsedScript | string,
  state: ShellState,
  input?: KnownOutput,
): ExitStates {
  const script = typeof source === 'string' ? parseWithinLimits(source) : source;
  const [error] = script.errors ?? [];
  if (error) recorder.addUnknown(`a syntax error (${error.message})`, true);
  return followList(recorder, script.commands, [state], input);
}

/** The parser's time grows with length times depth. */
function parseWithinLimits(text: string): ParsedScript {
  if (text.length > MAX_SCRIPT_LENGTH || text.includes('\0')) throw new TooComplexError();
  let open = 0;
  for (const [bracket] of text.matchAll(/[(){}]/g)) {
    open = Math.max(0, open + ('({'.includes(bracket) ? 1 : -1));
    if (open > MAX_OPEN_BRACKETS) throw new TooComplexError();
  }
  return parse(text);
}

function followList(
  recorder: StepRecorder,
  statements: readonly Statement[],
  states: readonly ShellState[],
  input?: KnownOutput,
): ExitStates {
  let exits = withAnyStatus(states);
  for (const [index, { command, background }] of statements.entries()) {
    const before = allExitStates(exits);
    // Only the first command gets the known input, because it may consume any amount of it.
    const after = followIfReached(recorder, command, before, states, index === 0 ? input : undefined);
    exits = background ? withAnyStatus(before) : after;
  }
  return statements.length === 1 ? exits : { ...exits, output: undefined };
}

/**
 * Code that seems unreachable is still recorded, starting from the states in `otherwise`, but it has no exit states.
 */
function followIfReached(
  recorder: StepRecorder,
  node: ShellNode,
  states: readonly ShellState[],
  otherwise: readonly ShellState[],
  input?: KnownOutput,
): ExitStates {
  const exits = mergeExits(
    (states.length > 0 ? states : otherwise).map((state) => follow(recorder, node, state, input)),
  );
  return states.length > 0 ? exits : withAnyStatus([]);
}

function mergeExits(allExits: readonly ExitStates[]): ExitStates {
  if (allExits.length === 1 && allExits[0]) return allExits[0];
  return {
    ok: distinctStates(allExits.flatMap(({ ok }) => ok)),
    failed: distinctStates(allExits.flatMap(({ failed }) => failed)),
  };
}

const follow = (recorder: StepRecorder, node: ShellNode, state: ShellState, input?: KnownOutput): ExitStates =>
  recorder.nested(() => followNode(recorder, node, state, input));

function followNode(recorder: StepRecorder, node: ShellNode, state: ShellState, input?: KnownOutput): ExitStates {
  const from = (states: readonly ShellState[], next: ShellNode, given?: KnownOutput): ExitStates =>
    followIfReached(recorder, next, states, [state], given);
  switch (node.type) {
    case 'Command':
      return followSimpleCommand(recorder, node, state, input);
    case 'CompoundList':
      return followList(recorder, node.commands, [state], input);
    case 'BraceGroup':
      return from([state], node.body, input);
    case 'Subshell':
      return withAnyStatus([state], from([state], node.body, input).output);
    case 'Redirected': {
      const exits = follow(
        recorder,
        node.command,
        state,
        followRedirections(recorder, node.redirects, state, input).input,
      );
      return { ok: exits.ok, failed: distinctStates([...exits.failed, state]) };
    }
    case 'AndOr': {
      let exits: ExitStates = { ok: [state], failed: [] };
      for (const [index, command] of node.commands.entries()) {
        const isOr = node.operators[index - 1] === '||';
        const next = from(isOr ? exits.failed : exits.ok, command, index === 0 ? input : undefined);
        exits = mergeExits([isOr ? { ok: exits.ok, failed: [] } : { ok: [], failed: exits.failed }, next]);
      }
      return exits;
    }
    case 'Pipeline': {
      let exits = withAnyStatus([state], input);
      for (const [index, command] of node.commands.entries()) {
        exits = follow(recorder, command, state, node.operators[index - 1] === '|&' ? undefined : exits.output);
      }
      return withAnyStatus(node.commands.length > 1 ? [state] : allExitStates(exits), exits.output);
    }
    case 'If': {
      const branches: ExitStates[] = [];
      let remaining: readonly ShellState[] = [state];
      for (const { clause, then } of [node, ...node.elif]) {
        const test = from(remaining, clause);
        branches.push(from(test.ok, then));
        remaining = test.failed;
      }
      return mergeExits([...branches, node.else ? from(remaining, node.else) : withAnyStatus(remaining)]);
    }
    case 'Case': {
      let states: readonly ShellState[] = [state];
      for (const word of [node.word, ...node.items.flatMap(({ pattern }) => pattern)])
        followWithin(recorder, word, state);
      for (const { body } of node.items) states = distinctStates([...states, ...allExitStates(from(states, body))]);
      return withAnyStatus(states);
    }
    case 'For':
      return followFor(recorder, node, state);
    case 'While':
      return followWhile(recorder, node, state, input);
    case 'TestCommand':
    case 'ArithmeticCommand':
      recorder.addEvaluation(node.type === 'TestCommand' ? '[[ ]]' : 'arithmetic');
      followWithin(recorder, node, state);
      return withAnyStatus([state]);
    case 'ArithmeticFor':
      recorder.addEvaluation('arithmetic');
      for (const part of [node.initialize, node.test, node.update]) if (part) followWithin(recorder, part, state);
      return followLoop(recorder, forgetValues(state), (states) => from(states, node.body));
    case 'Function':
      if (pipesItself(node.body, node.name.value)) recorder.add({ kind: 'forkBomb' });
      recorder.addUnknown(`the function ${node.name.value}`, false);
      recorder.functions.set(node.name.value, (caller) => from([caller], node.body));
      // The function may be called indirectly and from any folder, so its body is also analysed with nothing known.
      recorder.insideWrapper(() => from([{ ...forgetValues(state), cwd: undefined }], node.body));
      return withAnyStatus([state]);
    case 'Select':
    case 'Coproc':
      recorder.addUnknown(node.type.toLowerCase(), false);
      for (const word of node.type === 'Select' ? (node.wordlist ?? []) : []) followWithin(recorder, word, state);
      return followLoop(recorder, forgetValues(state), (states) => from(states, node.body));
  }
}

function pipesItself(body: ShellNode, name: string): boolean {
  const statements = body.type === 'BraceGroup' || body.type === 'Subshell' ? body.body.commands : [];
  const callsIt = (node: ShellNode): boolean => node.type === 'Command' && node.name?.value === name;
  return statements.some(({ command }) => command.type === 'Pipeline' && command.commands.filter(callsIt).length > 1);
}

/**
 * Analyses a loop with an unknown number of iterations. Values that an iteration changes become unknown, until the
 * state stops changing.
 */
function followLoop(
  recorder: StepRecorder,
  start: ShellState,
  iteration: (states: readonly ShellState[]) => ExitStates,
): ExitStates {
  for (let state = start; ; ) {
    const next = mergeStates([state, ...recorder.exitStatesWithJumps(() => iteration([state]))]);
    const sizeOf = ({ cwd, values, exported }: ShellState): string =>
      [cwd, Object.keys(values).length, new Set(exported.map(({ name }) => name)).size].join();
    if (sizeOf(next) === sizeOf(state)) return withAnyStatus([next]);
    state = next;
  }
}

function followWhile(
  recorder: StepRecorder,
  { kind, clause, body }: While,
  state: ShellState,
  input?: KnownOutput,
): ExitStates {
  return followLoop(recorder, state, (states) => {
    const test = followIfReached(recorder, clause, states, states, input);
    return mergeExits([test, followIfReached(recorder, body, kind === 'while' ? test.ok : test.failed, states)]);
  });
}

function followFor(recorder: StepRecorder, { name, wordlist, body }: For, state: ShellState): ExitStates {
  const listed = withGlobMatches(wordlist?.flatMap((word) => expandWord(recorder, word, state)) ?? [unknownArg('$@')]);
  const values = listed.length > 0 && listed.length <= MAX_ITERATIONS ? listed : [unknownArg(`$${name.value}`)];
  return followLoop(recorder, state, (states) =>
    mergeExits(
      values.map((value) => {
        const bound = states.map((each) => setVariable(recorder, each, name.value, value));
        return followIfReached(recorder, body, bound, bound);
      }),
    ),
  );
}
