import { firstChars } from '@helve/core';
import type { ParsedScript } from 'unbash';
import type { AnalysisEnvironment, KnownOutput, ShellStep } from '../command/types.ts';
import { allExitStates, distinctStates, type ExitStates, type ShellState } from './state.ts';

/** The limit on syntax nodes and matched files. A line that exceeds it gets only a rough scan. */
const MAX_COST = 20_000;
const MAX_DEPTH = 60;
const MAX_DESCRIPTION_LENGTH = 120;

export class TooComplexError extends Error {}

type FollowScript = (
  recorder: StepRecorder,
  script: ParsedScript | string,
  state: ShellState,
  input?: KnownOutput,
) => ExitStates;

/** Collects the steps that are found in one line, and enforces the limits on its size and depth. */
export class StepRecorder {
  readonly environment: AnalysisEnvironment;
  /**
   * The line contains something like `a[$(x)]`. Bash runs that command wherever it evaluates the text as arithmetic.
   */
  readonly hasCommandInSubscript: boolean;
  /** The functions defined so far. Each value analyses that function's body. */
  readonly functions = new Map<string, (state: ShellState) => ExitStates>();
  /** The states at each `break`, `continue` or `return`. */
  readonly jumps: ShellState[] = [];
  readonly #follow: FollowScript;
  readonly #steps = new Map<string, ShellStep>();
  #spent = 0;
  #depth = 0;
  #wrapperDepth = 0;

  constructor(line: string, environment: AnalysisEnvironment, follow: FollowScript) {
    this.environment = environment;
    this.hasCommandInSubscript = /\w\\?\[[^\]\n]{0,200}(\$\\?\(|`)/.test(line);
    this.#follow = follow;
  }

  get steps(): ShellStep[] {
    return [...this.#steps.values()];
  }

  add(step: ShellStep): void {
    const isWrapped = step.kind === 'command' && step.role === 'program' && this.#wrapperDepth > 0;
    const added: ShellStep = isWrapped ? { ...step, role: 'wrapped' } : step;
    const key = JSON.stringify(added);
    this.spend(key.length >> 9);
    this.#steps.set(key, added);
  }

  addUnknown(what: string, hidesCommands: boolean): void {
    this.add({ kind: 'unknown', what: firstChars(what, MAX_DESCRIPTION_LENGTH), hidesCommands });
  }

  /** Records syntax that can evaluate text, and could therefore run a quoted command. */
  addEvaluation(what: string): void {
    this.addUnknown(`${what}, which can evaluate text`, this.hasCommandInSubscript);
  }

  spend(cost: number): void {
    this.#spent += cost;
    if (this.#spent > MAX_COST) throw new TooComplexError();
  }

  /** Analyses a nested script: a substitution, or the text given to `eval`. */
  follow(script: ParsedScript | string, state: ShellState, input?: KnownOutput): ExitStates {
    return this.nested(() => this.#follow(this, script, state, input));
  }

  nested<Value>(descend: () => Value): Value {
    this.spend(1);
    if (++this.#depth > MAX_DEPTH) throw new TooComplexError();
    const value = descend();
    this.#depth--;
    return value;
  }

  /** Every state in which a loop iteration or a function can end, including by `break`, `continue` or `return`. */
  exitStatesWithJumps(run: () => ExitStates): readonly ShellState[] {
    const before = this.jumps.length;
    const ends = allExitStates(run());
    return distinctStates([...ends, ...new Set(this.jumps.slice(before))]);
  }

  /**
   * Marks the commands that `descend` finds as `wrapped`: their wrapper, such as `sudo`, needs the approval instead.
   */
  insideWrapper<Value>(descend: () => Value): Value {
    this.#wrapperDepth++;
    const value = descend();
    this.#wrapperDepth--;
    return value;
  }
}
