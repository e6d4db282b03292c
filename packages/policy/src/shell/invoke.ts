// Follows one expanded command: a builtin, a wrapper around other commands, or a plain program.
import { outputOf } from '../programs/output.ts';
import { isGenuine } from '../programs/usage.ts';
import { type Inner, unwrap, type Wrapping } from '../programs/wrappers.ts';
import { isAmong, rowOf, spread, textsOf } from './args.ts';
import { BUILTINS } from './builtins.ts';
import { distinct, either, endsOf, type Flow, forgetValues, initialState, type State } from './state.ts';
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
  const body = trace.functions.get(program.text);
  if (body) return followCall(trace, program.text, body, invocation, state);
  const flow = rowOf(BUILTINS, program.text)?.(trace, operands, state, input);
  if (flow) {
    trace.add({ ...command, role: 'plumbing' });
    return flow;
  }
  const wrapping = unwrap(command, input);
  if (wrapping) {
    trace.add(wrapping.role === 'transparent' && isGenuine(command) ? { ...command, role: 'plumbing' } : command);
    return followWrapped(trace, wrapping, invocation, state);
  }

  trace.add(command);
  const evaluates =
    isAmong(program.text, EVALUATORS) || (program.text === 'printf' && /^-v/.test(operands[0]?.text ?? ''));
  if (evaluates) trace.evaluates(program.text);
  if (isAmong(program.text, RENAMERS) && operands.length > 0) trace.unknown(program.text, true);
  const keepsValues = !evaluates && !isAmong(program.text, 'source . set shift shopt');
  return either([keepsValues ? state : forgetValues(state)], outputOf(command, input, trace.surroundings));
}

/** The definition may have been in a branch or a subshell, so the name is followed as a program too. */
function followCall(
  trace: Trace,
  name: string,
  body: (state: State) => Flow,
  invocation: Invocation,
  state: State,
): Flow {
  trace.functions.delete(name);
  const ends = [...endsOf(invoke(trace, invocation, state)), ...trace.endsWithJumps(() => body(forgetValues(state)))];
  trace.functions.set(name, body);
  return either(distinct(ends));
}

function followWrapped(trace: Trace, wrapping: Wrapping, outer: Invocation, state: State): Flow {
  if (wrapping.unknown) trace.unknown(wrapping.unknown, true);
  const followAll = (): Flow[] =>
    wrapping.inner.map((inner) => trace.nested(() => followInner(trace, inner, outer, state)));
  const [flow = either([state])] = wrapping.role === 'covering' ? trace.covering(followAll) : followAll();
  if (!wrapping.isInShell) return either([state], wrapping.passesOutput ? flow.output : undefined);
  return wrapping.unknown ? either(endsOf(flow).map(forgetValues)) : flow;
}

function followInner(trace: Trace, inner: Inner, outer: Invocation, state: State): Flow {
  const moved = inner.folder ? (BUILTINS.cd?.(trace, [inner.folder], state)?.ok[0] ?? state) : state;
  if ('script' in inner) {
    // A variable that is set for this command alone may differ from what the shell holds.
    const hasOwnVariables = outer.variables.length > state.exported.length;
    const start = { ...(hasOwnVariables ? forgetValues(moved) : moved), exported: outer.variables };
    if (!inner.parameters) return trace.follow(inner.script, start, outer.input);
    const given = outer.variables.filter(({ name }) => name === 'HOME' || name === 'TMPDIR');
    const values = {
      ...initialState(trace.surroundings).values,
      ...Object.fromEntries(given.map(({ name, value }) => [name, value])),
      ...inner.parameters,
    };
    return trace.follow(inner.script, { cwd: start.cwd, values, exported: outer.variables }, outer.input);
  }
  const { args, variables = [] } = inner;
  const prefix = [...outer.prefix, ...textsOf(outer.args.slice(0, Math.max(1, outer.args.length - args.length)))];
  const input = inner.takesInput === false ? undefined : outer.input;
  return invoke(trace, { args, prefix, variables: [...outer.variables, ...variables], input }, moved);
}
