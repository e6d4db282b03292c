// Lists the commands that a shell line would run, and the files that it would redirect to.

import { literalArg } from '../command/args.ts';
import type { AnalysisEnvironment, ShellStep } from '../command/types.ts';
import { followScript } from './control-flow.ts';
import { invoke } from './invoke.ts';
import { StepRecorder, TooComplexError } from './recorder.ts';
import { roughScan } from './rough-scan.ts';
import { initialState } from './state.ts';

/**
 * Every command that bash would run for this line is in the result, unless the result has an `unknown` step with
 * `hidesCommands`.
 */
export function listSteps(line: string, environment: AnalysisEnvironment): ShellStep[] {
  return collect(line, environment, (recorder) => recorder.follow(line, initialState(environment)));
}

/** Lists the steps of a program that is started without a shell. */
export function listArgvSteps(argv: readonly string[], environment: AnalysisEnvironment): ShellStep[] {
  const invocation = { args: argv.map(literalArg), prefix: [], variables: [] };
  return collect(argv.join(' '), environment, (recorder) => invoke(recorder, invocation, initialState(environment)));
}

function collect(line: string, environment: AnalysisEnvironment, start: (recorder: StepRecorder) => void): ShellStep[] {
  const recorder = new StepRecorder(line, environment, followScript);
  try {
    start(recorder);
    return recorder.steps;
  } catch (error) {
    if (!(error instanceof TooComplexError || error instanceof RangeError)) throw error;
    const unknown: ShellStep = {
      kind: 'unknown',
      what: 'text that is too long or too deeply nested',
      hidesCommands: true,
    };
    return [unknown, ...recorder.steps, ...roughScan(line, environment)];
  }
}
