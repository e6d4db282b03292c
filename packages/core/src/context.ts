import type { Effect } from './effect.ts';
import type { Files } from './machine/files.ts';
import type { Jobs, Processes } from './machine/processes.ts';
import type { Search } from './machine/search.ts';

export interface Question {
  text: string;
  /** The user can always type an answer instead. */
  choices?: { label: string; description?: string }[];
  /** More than one choice may be taken. */
  multiple?: boolean;
}

export interface Ask {
  /** The chosen labels or the typed text; undefined if the user declines. Throws if nobody can answer. */
  question(question: Question): Promise<string[] | undefined>;
  /** Judges an effect that was not declared, and asks if need be. Throws if it is refused. */
  approval(effect: Effect, why: string): Promise<void>;
}

/**
 * A call's only way to the machine. Each access is checked against what was approved, and judged there and then
 * if it was not declared. Until the call itself runs, only `tempDir` can be changed.
 */
export interface ToolContext {
  readonly callId: string;
  /** The working folder. Relative paths count from it, and a shell command's `cd` moves it. */
  readonly cwd: string;
  /** The project's folder. */
  readonly workspace: string;
  /** A private folder that tools and sandboxed commands can use unasked. It ends with the runtime. */
  readonly tempDir: string;
  readonly signal: AbortSignal;
  readonly files: Files;
  readonly search: Search;
  readonly processes: Processes;
  readonly jobs: Jobs;
  readonly ask: Ask;
  /**
   * Computes `look(input, context)` once, so that `effects`, `validateInput`, `preview` and `call` work from one
   * view of the machine. After the user was asked it is computed afresh, to find out whether that view still holds.
   */
  once<Input, Value>(look: (input: Input, context: ToolContext) => Value, input: Input): Value;
}
