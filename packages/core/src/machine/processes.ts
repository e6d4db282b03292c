import type { Placement } from '../effect.ts';
import type { Progress } from '../result.ts';

export interface CommandOptions extends Placement {
  timeoutMs?: number;
}

export interface ProgramOptions extends CommandOptions {
  cwd?: string;
  /** Added to the inherited environment; undefined removes a variable. */
  env?: Record<string, string | undefined>;
  /** Replaces `env` if there is a sandbox but the program runs outside it, as a rule of the user's can decide. */
  envOutsideSandbox?: Record<string, string | undefined>;
  /** Standard input. Without it the input is closed. */
  input?: string | Uint8Array;
  /** The program runs to its end even if the call is aborted. Use it for a short clean-up step. */
  uninterruptible?: boolean;
}

/** How a process ended. After a timeout or an abort, none of its descendants is left. */
export type Ending =
  { kind: 'exit'; code: number } | { kind: 'signal'; signal: string } | { kind: 'timeout' } | { kind: 'abort' };

export interface CapturedOutput {
  ending: Ending;
  /** Every byte, unchanged. */
  stdout: Uint8Array;
  stderr: string;
}

export interface CommandResult {
  ending: Ending;
  /** Both streams in the order written, without escapes or redrawn lines. Head and tail, if it is long. */
  output: string;
  /** What the reader should also know: where long output went, or that the working folder vanished. */
  notices: string[];
  /** Why the sandbox is the likely cause, if the command failed and it is. */
  sandboxHint?: string;
}

/** Guarded, sandboxed processes. A program that cannot be started is a ToolError. */
export interface Processes {
  /** Runs a program for output that code will parse. Throws if it prints more than `maxBytes` (64 MB). */
  capture(argv: readonly string[], options?: ProgramOptions & { maxBytes?: number }): Promise<CapturedOutput>;
  /** Runs a program for output that a person or a model will read: `const result = yield* run(argv)`. */
  run(argv: readonly string[], options?: ProgramOptions): AsyncGenerator<Progress, CommandResult>;
  /** As `run`, for text given to bash. The folder it ends in becomes the working folder. */
  shell(command: string, options?: CommandOptions): AsyncGenerator<Progress, CommandResult>;
}

export interface Job {
  id: string;
  command: string;
  /** Absent while it runs. */
  ending?: Ending;
}

export interface JobReport extends Job, Omit<CommandResult, 'ending'> {}

/** Background shell commands. They end with the runtime. A report holds the output since the previous report. */
export interface Jobs {
  start(command: string, options?: Placement): Promise<Job>;
  list(): Job[];
  read(id: string): JobReport;
  /** Reports when the job ends, its unread output holds `until`, or the time is up. The job is left running. */
  wait(id: string, options: { timeoutMs: number; until?: string }): AsyncGenerator<Progress, JobReport>;
  /** Ends the job and all its descendants. */
  stop(id: string): Promise<JobReport>;
}
