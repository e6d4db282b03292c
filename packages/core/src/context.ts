import type { Changes } from './changes.ts';
import type { Effect } from './effect.ts';
import type { Fetch } from './machine/fetch.ts';
import type { Files } from './machine/files.ts';
import type { Jobs, Processes } from './machine/processes.ts';
import type { Search } from './machine/search.ts';

export interface Question {
  text: string;
  /** The user can always type an answer instead. */
  choices?: { label: string; description?: string }[];
  /** More than one choice may be taken. */
  multiple?: boolean;
  /** `text` is a plan in Markdown. Taking a choice ends plan mode, and a typed answer says what to revise. */
  isPlan?: boolean;
  /** Set if a subagent asks: the description of its task. */
  subagent?: string;
}

/** The user's answer to a plan: the permission mode to go on in, or else what to revise, unless they declined to answer. */
export type PlanDecision = { approved: true; mode: 'auto' | 'default' } | { approved: false; comment?: string };

export interface Ask {
  /** The chosen labels or the typed text; undefined if the user declines. Throws if nobody can answer. */
  question(question: Question): Promise<string[] | undefined>;
  /** Judges an effect that was not declared, and asks the user if necessary. Throws if it is refused. */
  approval(effect: Effect, why: string): Promise<void>;
  /** Shows a plan, and ends plan mode if the user approves it. Throws if plan mode is off or nobody can answer. */
  plan(markdown: string): Promise<PlanDecision>;
}

/**
 * A call's only access to the machine. Each access is checked against what was approved. One that was not declared
 * is judged when it is attempted. Until the call itself runs, only `tempDir` can be changed.
 */
export interface ToolContext {
  readonly callId: string;
  /** The working folder. Paths are relative to it, and a shell command's `cd` changes it. */
  readonly cwd: string;
  /** The project's folder. */
  readonly workspace: string;
  /** A private folder that tools and sandboxed commands can use without approval. It is removed when the runtime closes. */
  readonly tempDir: string;
  readonly signal: AbortSignal;
  readonly files: Files;
  readonly search: Search;
  readonly processes: Processes;
  readonly jobs: Jobs;
  /** Downloads a URL. Declare it with `effect.network`. */
  readonly fetch: Fetch;
  readonly ask: Ask;
  /** Who changed what. Without checkpoints, it knows of no change. */
  readonly changes: Changes;
  /**
   * Computes `compute(input, context)` once, so that `effects`, `validateInput`, `preview` and `call` share one
   * result. After an approval it is computed again, to check that nothing changed while the user decided.
   */
  once<Input, Value>(compute: (input: Input, context: ToolContext) => Value, input: Input): Value;
}
