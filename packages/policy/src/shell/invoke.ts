// Analyses one command whose words are already expanded: a builtin, a wrapper around other commands, or a plain
// program.

import { textsOf, withGlobMatches } from '../command/args.ts';
import { isOneOf, lookUpRow } from '../command/lookup.ts';
import type { KnownOutput, ShellCommand } from '../command/types.ts';
import { isStandardProgram } from '../programs/behaviour.ts';
import { outputOf } from '../programs/output.ts';
import { unwrap, type WrappedCommand, type Wrapper } from '../programs/wrappers.ts';
import { BUILTINS } from './builtins.ts';
import type { StepRecorder } from './recorder.ts';
import {
  allExitStates,
  distinctStates,
  type ExitStates,
  forgetValues,
  initialState,
  type ShellState,
  withAnyStatus,
} from './state.ts';

type ShellInvocation = Pick<ShellCommand, 'args' | 'prefix' | 'variables'> & { input?: KnownOutput };

/** Builtins that set variables, and may evaluate the name or the value as code. */
const EVALUATING_BUILTINS = 'declare typeset local readonly let mapfile readarray getopts export unset read';
/** Builtins that change which program a later command name refers to. */
const ALIASING_BUILTINS = 'alias hash enable';

export function invoke(recorder: StepRecorder, invocation: ShellInvocation, state: ShellState): ExitStates {
  const { input, ...rest } = invocation;
  const [program, ...operands] = rest.args;
  if (!program) return withAnyStatus([state]);
  if (program.computed || program.matches) {
    recorder.addUnknown(`the computed command name ${program.text}`, true);
    if (program.matches) invoke(recorder, { ...invocation, args: withGlobMatches(rest.args) }, state);
    return withAnyStatus([forgetValues(state)]);
  }
  const command: ShellCommand = { kind: 'command', ...rest, cwd: state.cwd, role: 'program' };
  const body = recorder.functions.get(program.text);
  if (body) return followCall(recorder, program.text, body, invocation, state);
  const exits = lookUpRow(BUILTINS, program.text)?.(recorder, operands, state, input);
  if (exits) {
    recorder.add({ ...command, role: 'passthrough' });
    return exits;
  }
  const wrapper = unwrap(command, input);
  if (wrapper) {
    recorder.add(
      wrapper.needsApproval === 'inner' && isStandardProgram(command) ? { ...command, role: 'passthrough' } : command,
    );
    return followWrapped(recorder, wrapper, invocation, state);
  }

  recorder.add(command);
  const mayEvaluate =
    isOneOf(program.text, EVALUATING_BUILTINS) || (program.text === 'printf' && /^-v/.test(operands[0]?.text ?? ''));
  if (mayEvaluate) recorder.addEvaluation(program.text);
  if (isOneOf(program.text, ALIASING_BUILTINS) && operands.length > 0) recorder.addUnknown(program.text, true);
  const keepsValues = !mayEvaluate && !isOneOf(program.text, 'source . set shift shopt');
  return withAnyStatus([keepsValues ? state : forgetValues(state)], outputOf(command, input, recorder.environment));
}

/**
 * The function may have been defined in a branch or subshell that does not apply here, so the name is analysed as a
 * program too.
 */
function followCall(
  recorder: StepRecorder,
  name: string,
  body: (state: ShellState) => ExitStates,
  invocation: ShellInvocation,
  state: ShellState,
): ExitStates {
  recorder.functions.delete(name);
  const ends = [
    ...allExitStates(invoke(recorder, invocation, state)),
    ...recorder.exitStatesWithJumps(() => body(forgetValues(state))),
  ];
  recorder.functions.set(name, body);
  return withAnyStatus(distinctStates(ends));
}

function followWrapped(
  recorder: StepRecorder,
  wrapper: Wrapper,
  outer: ShellInvocation,
  state: ShellState,
): ExitStates {
  if (wrapper.unknown) recorder.addUnknown(wrapper.unknown, true);
  const followAll = (): ExitStates[] =>
    wrapper.inner.map((inner) => recorder.nested(() => followInner(recorder, inner, outer, state)));
  const [exits = withAnyStatus([state])] =
    wrapper.needsApproval === 'wrapper' ? recorder.insideWrapper(followAll) : followAll();
  if (!wrapper.isInShell) return withAnyStatus([state], wrapper.passesOutput ? exits.output : undefined);
  return wrapper.unknown ? withAnyStatus(allExitStates(exits).map(forgetValues)) : exits;
}

function followInner(
  recorder: StepRecorder,
  inner: WrappedCommand,
  outer: ShellInvocation,
  state: ShellState,
): ExitStates {
  const moved = inner.folder ? (BUILTINS.cd?.(recorder, [inner.folder], state)?.ok[0] ?? state) : state;
  if ('script' in inner) {
    // A variable that is set only for this command may override the value that is known for the shell.
    const hasOwnVariables = outer.variables.length > state.exported.length;
    const start = { ...(hasOwnVariables ? forgetValues(moved) : moved), exported: outer.variables };
    if (!inner.parameters) return recorder.follow(inner.script, start, outer.input);
    const given = outer.variables.filter(({ name }) => name === 'HOME' || name === 'TMPDIR');
    const values = {
      ...initialState(recorder.environment).values,
      ...Object.fromEntries(given.map(({ name, value }) => [name, value])),
      ...inner.parameters,
    };
    return recorder.follow(inner.script, { cwd: start.cwd, values, exported: outer.variables }, outer.input);
  }
  const { args, variables = [] } = inner;
  const prefix = [...outer.prefix, ...textsOf(outer.args.slice(0, Math.max(1, outer.args.length - args.length)))];
  const input = inner.takesInput === false ? undefined : outer.input;
  return invoke(recorder, { args, prefix, variables: [...outer.variables, ...variables], input }, moved);
}
