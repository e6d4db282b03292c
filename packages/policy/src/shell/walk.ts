// Follows a script's control flow, and keeps every state that the shell could be in.
import { type CompoundList, type For, type ParsedScript, parse, type Statement, type While } from 'unbash';
import { spread, unknownArg } from './args.ts';
import { setVariable } from './builtins.ts';
import { followRedirections, followSimple } from './simple.ts';
import { common, distinct, either, endsOf, type Flow, forgetValues, type State } from './state.ts';
import { followWithin } from './substitutions.ts';
import { TooComplex, type Trace } from './trace.ts';
import type { Output } from './types.ts';
import { expandWord } from './words.ts';

type Node = Statement['command'] | CompoundList;

const LONGEST_SCRIPT = 200_000;
const MOST_OPEN_BRACKETS = 200;
const MOST_ROUNDS = 300;

export function followScript(trace: Trace, source: ParsedScript | string, state: State, input?: Output): Flow {
  const script = typeof source === 'string' ? parseWithinLimits(source) : source;
  const [error] = script.errors ?? [];
  if (error) trace.unknown(`a syntax error (${error.message})`, true);
  return followList(trace, script.commands, [state], input);
}

/** The parser's time grows with length times depth. */
function parseWithinLimits(text: string): ParsedScript {
  if (text.length > LONGEST_SCRIPT || text.includes('\0')) throw new TooComplex();
  let open = 0;
  for (const [bracket] of text.matchAll(/[(){}]/g)) {
    open = Math.max(0, open + ('({'.includes(bracket) ? 1 : -1));
    if (open > MOST_OPEN_BRACKETS) throw new TooComplex();
  }
  return parse(text);
}

function followList(trace: Trace, statements: readonly Statement[], states: readonly State[], input?: Output): Flow {
  let flow = either(states);
  for (const [index, { command, background }] of statements.entries()) {
    const before = endsOf(flow);
    // Once one command may have read some of the input, what is left of it is not known.
    const after = followIfReached(trace, command, before, states, index === 0 ? input : undefined);
    flow = background ? either(before) : after;
  }
  return statements.length === 1 ? flow : { ...flow, output: undefined };
}

/** Code that seems out of reach is still listed, from the states in `otherwise`, but it leads nowhere. */
function followIfReached(
  trace: Trace,
  node: Node,
  states: readonly State[],
  otherwise: readonly State[],
  input?: Output,
): Flow {
  const flow = joined((states.length > 0 ? states : otherwise).map((state) => follow(trace, node, state, input)));
  return states.length > 0 ? flow : either([]);
}

function joined(flows: readonly Flow[]): Flow {
  if (flows.length === 1 && flows[0]) return flows[0];
  return { ok: distinct(flows.flatMap(({ ok }) => ok)), failed: distinct(flows.flatMap(({ failed }) => failed)) };
}

const follow = (trace: Trace, node: Node, state: State, input?: Output): Flow =>
  trace.nested(() => followNode(trace, node, state, input));

function followNode(trace: Trace, node: Node, state: State, input?: Output): Flow {
  const from = (states: readonly State[], next: Node, given?: Output): Flow =>
    followIfReached(trace, next, states, [state], given);
  switch (node.type) {
    case 'Command':
      return followSimple(trace, node, state, input);
    case 'CompoundList':
      return followList(trace, node.commands, [state], input);
    case 'BraceGroup':
      return from([state], node.body, input);
    case 'Subshell':
      return either([state], from([state], node.body, input).output);
    case 'Redirected': {
      const flow = follow(trace, node.command, state, followRedirections(trace, node.redirects, state, input).input);
      return { ok: flow.ok, failed: distinct([...flow.failed, state]) };
    }
    case 'AndOr': {
      let flow: Flow = { ok: [state], failed: [] };
      for (const [index, command] of node.commands.entries()) {
        const isOr = node.operators[index - 1] === '||';
        const next = from(isOr ? flow.failed : flow.ok, command, index === 0 ? input : undefined);
        flow = joined([isOr ? { ok: flow.ok, failed: [] } : { ok: [], failed: flow.failed }, next]);
      }
      return flow;
    }
    case 'Pipeline': {
      let flow = either([state], input);
      for (const [index, command] of node.commands.entries()) {
        flow = follow(trace, command, state, node.operators[index - 1] === '|&' ? undefined : flow.output);
      }
      return either(node.commands.length > 1 ? [state] : endsOf(flow), flow.output);
    }
    case 'If': {
      const branches: Flow[] = [];
      let remaining: readonly State[] = [state];
      for (const { clause, then } of [node, ...node.elif]) {
        const test = from(remaining, clause);
        branches.push(from(test.ok, then));
        remaining = test.failed;
      }
      return joined([...branches, node.else ? from(remaining, node.else) : either(remaining)]);
    }
    case 'Case': {
      let states: readonly State[] = [state];
      for (const word of [node.word, ...node.items.flatMap(({ pattern }) => pattern)]) followWithin(trace, word, state);
      for (const { body } of node.items) states = distinct([...states, ...endsOf(from(states, body))]);
      return either(states);
    }
    case 'For':
      return followFor(trace, node, state);
    case 'While':
      return followWhile(trace, node, state, input);
    case 'TestCommand':
    case 'ArithmeticCommand':
      trace.evaluates(node.type === 'TestCommand' ? '[[ ]]' : 'arithmetic');
      followWithin(trace, node, state);
      return either([state]);
    case 'ArithmeticFor':
      trace.evaluates('arithmetic');
      for (const part of [node.initialize, node.test, node.update]) if (part) followWithin(trace, part, state);
      return repeat(trace, forgetValues(state), (states) => from(states, node.body));
    case 'Function':
      if (pipesItself(node.body, node.name.value)) trace.add({ kind: 'forkBomb' });
      trace.unknown(`the function ${node.name.value}`, false);
      trace.functions.set(node.name.value, (caller) => from([caller], node.body));
      // It may be called in a way that is not followed, and from anywhere.
      trace.covering(() => from([{ ...forgetValues(state), cwd: undefined }], node.body));
      return either([state]);
    case 'Select':
    case 'Coproc':
      trace.unknown(node.type.toLowerCase(), false);
      for (const word of node.type === 'Select' ? (node.wordlist ?? []) : []) followWithin(trace, word, state);
      return repeat(trace, forgetValues(state), (states) => from(states, node.body));
  }
}

function pipesItself(body: Node, name: string): boolean {
  const statements = body.type === 'BraceGroup' || body.type === 'Subshell' ? body.body.commands : [];
  const callsIt = (node: Node): boolean => node.type === 'Command' && node.name?.value === name;
  return statements.some(({ command }) => command.type === 'Pipeline' && command.commands.filter(callsIt).length > 1);
}

/** A loop of unknown length. What one round changes is unknown in the next, until nothing more changes. */
function repeat(trace: Trace, start: State, round: (states: readonly State[]) => Flow): Flow {
  for (let state = start; ; ) {
    const next = common([state, ...trace.endsWithJumps(() => round([state]))]);
    const sizeOf = ({ cwd, values, exported }: State): string =>
      [cwd, Object.keys(values).length, new Set(exported.map(({ name }) => name)).size].join();
    if (sizeOf(next) === sizeOf(state)) return either([next]);
    state = next;
  }
}

function followWhile(trace: Trace, { kind, clause, body }: While, state: State, input?: Output): Flow {
  return repeat(trace, state, (states) => {
    const test = followIfReached(trace, clause, states, states, input);
    return joined([test, followIfReached(trace, body, kind === 'while' ? test.ok : test.failed, states)]);
  });
}

function followFor(trace: Trace, { name, wordlist, body }: For, state: State): Flow {
  const listed = spread(wordlist?.flatMap((word) => expandWord(trace, word, state)) ?? [unknownArg('$@')]);
  const values = listed.length > 0 && listed.length <= MOST_ROUNDS ? listed : [unknownArg(`$${name.value}`)];
  return repeat(trace, state, (states) =>
    joined(
      values.map((value) => {
        const bound = states.map((each) => setVariable(trace, each, name.value, value));
        return followIfReached(trace, body, bound, bound);
      }),
    ),
  );
}
