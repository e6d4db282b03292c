// The first layer's eyes: every command that a line would run, and every file that it would redirect to.
import { literal } from './args.ts';
import { invoke } from './invoke.ts';
import { skim } from './skim.ts';
import { initialState } from './state.ts';
import { TooComplex, Trace } from './trace.ts';
import type { Step, Surroundings } from './types.ts';
import { followScript } from './walk.ts';

/** Whatever bash would run for this line is among the steps, or one of them is `unknown` and hides commands. */
export function analyse(line: string, surroundings: Surroundings): Step[] {
  return collect(line, surroundings, (trace) => trace.follow(line, initialState(surroundings)));
}

/** The same for a program that is started without a shell. */
export function analyseArgv(argv: readonly string[], surroundings: Surroundings): Step[] {
  const invocation = { args: argv.map(literal), prefix: [], variables: [] };
  return collect(argv.join(' '), surroundings, (trace) => invoke(trace, invocation, initialState(surroundings)));
}

function collect(line: string, surroundings: Surroundings, start: (trace: Trace) => void): Step[] {
  const trace = new Trace(line, surroundings, followScript);
  try {
    start(trace);
    return trace.steps;
  } catch (error) {
    if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
    const unknown: Step = { kind: 'unknown', what: 'text that is too long or too deeply nested', hidesCommands: true };
    return [unknown, ...trace.steps, ...skim(line, surroundings)];
  }
}
