// Runs one expanded command in the mind: a builtin, a wrapper around other commands, or a plain program.
import { outputOf } from '../programs/output.ts';
import { isGenuine } from '../programs/usage.ts';
import { type Inner, unwrap } from '../programs/wrappers.ts';
import { isAmong, rowOf, spread, textsOf } from './args.ts';
import { BUILTINS } from './builtins.ts';
import { either, type Flow, forgetValues, initialState, type State } from './state.ts';
import type { Trace } from './trace.ts';
import type { Command, Output } from './types.ts';

type Invocation = Pick<Command, 'args' | 'prefix' | 'variables'> & { input?: Output };

/** Builtins that set variables by names or values which they may evaluate. */
const EVALUATORS = 'declare typeset local readonly let mapfile readarray getopts export unset read';
/** Builtins that change what a later name runs. */
const RENAMERS = 'alias hash enable';

export function invoke(trace: Trace, invocation: Invocation, state: State): Flow {
  const { input, ...rest } = invocation;
  const [program, ...operands] = rest.args;
  if (!program) return either([state]);
  if (program.computed || program.matches) {
    trace.unknown(`the computed command name ${program.text}`, true);
    if (program.matches) invoke(trace, { ...invocation, args: spread(rest.args) }, state);
    return either([forgetValues(state)]);
  }
  const command: Command = { kind: 'command', ...rest, cwd: state.cwd, role: 'program' };
  const flow = rowOf(BUILTINS, program.text)?.(trace, operands, state, input);
  if (flow) {
    trace.add({ ...command, role: 'plumbing' });
    return flow;
  }
  const wrapping = unwrap(command, input);
  if (!wrapping) {
    trace.add(command);
    const evaluates =
      isAmong(program.text, EVALUATORS) || (program.text === 'printf' && /^-v/.test(operands[0]?.text ?? ''));
    if (evaluates) trace.evaluates(program.text);
    if (isAmong(program.text, RENAMERS) && operands.length > 0) trace.unknown(program.text, true);
    const keepsValues = !evaluates && !isAmong(program.text, 'source . set shopt');
    return either([keepsValues ? state : forgetValues(state)], outputOf(command, input, trace.setting));
  }

  trace.add(wrapping.role === 'transparent' && isGenuine(command) ? { ...command, role: 'plumbing' } : command);
  if (wrapping.unknown) trace.unknown(wrapping.unknown, true);
  const flows: Flow[] = [];
  const followAll = (): void => {
    for (const inner of wrapping.inner) flows.push(trace.nested(() => followInner(trace, inner, invocation, state)));
  };
  if (wrapping.role === 'covering') trace.covering(followAll);
  else followAll();
  if (wrapping.isInShell) return flows[0] ?? either([forgetValues(state)]);
  return either([state], wrapping.passesOutput ? flows[0]?.output : undefined);
}

function followInner(trace: Trace, inner: Inner, outer: Invocation, state: State): Flow {
  if ('script' in inner) {
    const { HOME } = state.values;
    const fresh = { ...initialState(trace.setting).values, ...(HOME && { HOME }) };
    const given = Object.fromEntries(outer.variables.map(({ name, value }) => [name, value]));
    const values = { ...(inner.parameters ? fresh : state.values), ...given, ...inner.parameters };
    const start = inner.parameters ? { cwd: state.cwd } : state;
    return trace.follow(inner.script, { ...start, values, exported: outer.variables }, outer.input);
  }
  const { args, variables = [], folder } = inner;
  const prefix = [...outer.prefix, ...textsOf(outer.args.slice(0, Math.max(1, outer.args.length - args.length)))];
  const moved = folder ? (BUILTINS.cd?.(trace, [folder], state)?.ok[0] ?? state) : state;
  const input = inner.takesInput === false ? undefined : outer.input;
  return invoke(trace, { args, prefix, variables: [...outer.variables, ...variables], input }, moved);
}
