import { firstChars } from '@helve/core';
import type { ParsedScript } from 'unbash';
import { distinct, endsOf, type Flow, type State } from './state.ts';
import type { Output, Step, Surroundings } from './types.ts';

/** Past this many syntax nodes and matched files, the line is skimmed instead. */
const BUDGET = 20_000;
const DEEPEST = 60;
const LONGEST_NAME = 120;

export class TooComplex extends Error {}

type Follow = (trace: Trace, script: ParsedScript | string, state: State, input?: Output) => Flow;

/** The steps found so far in one line. */
export class Trace {
  readonly surroundings: Surroundings;
  /** The line holds something like `a[$(x)]`, which bash runs wherever it evaluates text as arithmetic. */
  readonly hasLiveSubscript: boolean;
  /** The functions defined so far, each as a way to follow its body. */
  readonly functions = new Map<string, (state: State) => Flow>();
  /** The states in which a `break`, `continue` or `return` was met. */
  readonly jumps: State[] = [];
  readonly #follow: Follow;
  readonly #steps = new Map<string, Step>();
  #spent = 0;
  #depth = 0;
  #covered = 0;

  constructor(line: string, surroundings: Surroundings, follow: Follow) {
    this.surroundings = surroundings;
    this.hasLiveSubscript = /\w\\?\[[^\]\n]{0,200}(\$\\?\(|`)/.test(line);
    this.#follow = follow;
  }

  get steps(): Step[] {
    return [...this.#steps.values()];
  }

  add(step: Step): void {
    const isCovered = step.kind === 'command' && step.role === 'program' && this.#covered > 0;
    const added: Step = isCovered ? { ...step, role: 'covered' } : step;
    const key = JSON.stringify(added);
    this.spend(key.length >> 9);
    this.#steps.set(key, added);
  }

  unknown(what: string, hidesCommands: boolean): void {
    this.add({ kind: 'unknown', what: firstChars(what, LONGEST_NAME), hidesCommands });
  }

  /** Notes syntax that can evaluate text, and so run a command that is quoted. */
  evaluates(what: string): void {
    this.unknown(`${what}, which can evaluate text`, this.hasLiveSubscript);
  }

  spend(cost: number): void {
    this.#spent += cost;
    if (this.#spent > BUDGET) throw new TooComplex();
  }

  /** Follows a script inside the line: a substitution, or the text given to `eval`. */
  follow(script: ParsedScript | string, state: State, input?: Output): Flow {
    return this.nested(() => this.#follow(this, script, state, input));
  }

  nested<Value>(descend: () => Value): Value {
    this.spend(1);
    if (++this.#depth > DEEPEST) throw new TooComplex();
    const value = descend();
    this.#depth--;
    return value;
  }

  /** Every state in which a loop's round or a function can end, a jump out of its middle included. */
  endsWithJumps(run: () => Flow): readonly State[] {
    const before = this.jumps.length;
    const ends = endsOf(run());
    return distinct([...ends, ...new Set(this.jumps.slice(before))]);
  }

  /** The commands that `descend` finds are run by one that needs approval itself, as `sudo` does. */
  covering<Value>(descend: () => Value): Value {
    this.#covered++;
    const value = descend();
    this.#covered--;
    return value;
  }
}
