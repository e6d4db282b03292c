// The types that describe an analysed shell line.
import type { Inspector } from '@helve/core/guard';

/** One word of a command, after expansion. */
export interface ShellArg {
  /** The argument's value. For a glob or a computed argument, its source text. */
  text: string;
  /** The matching files, if the argument is a glob that matches any. */
  matches?: readonly string[];
  /**
   * Present if the argument is "computed": its value is only known at run time. It may then split into several
   * arguments, or turn out to be a flag. `origin` is what is known about the output that it came from.
   */
  computed?: { maySplit: boolean; mayBeFlag: boolean; origin?: Exclude<KnownOutput, { kind: 'text' }> };
}

/** Which files under a folder a command reads. An empty selection means all of them. */
export interface FileSelection {
  /** Only files whose name matches one of these globs. */
  names?: readonly string[];
  /** Excludes files and folders whose name matches one of these globs. */
  except?: readonly string[];
  skipsDotFiles?: boolean;
  /** Whether the command follows symbolic links to files only, or to folders too. */
  links?: 'files' | 'all';
  /** Only files that git tracks, read from the working tree or from its own objects. */
  tracked?: 'tree' | 'objects';
  /** Another filter, which is not described here, selects only some of these files. */
  isNarrowed?: boolean;
}

/** What is known about the text that a command prints. */
export type KnownOutput =
  | { kind: 'text'; text: string }
  /** One plain word, such as a number or a commit. */
  | { kind: 'word' }
  /** Names of files under `roots`, relative to `cwd`. */
  | { kind: 'names'; roots: readonly ShellArg[]; cwd: string; selection: FileSelection };

export interface ShellVariable {
  name: string;
  value: ShellArg;
}

export interface ShellCommand {
  kind: 'command';
  /** The program and its arguments, without any wrappers. */
  args: readonly ShellArg[];
  /** The variable assignments and wrappers that come before `args`. */
  prefix: readonly string[];
  /** The variables that the line sets in this command's environment. */
  variables: readonly ShellVariable[];
  /** Undefined after a `cd` whose destination is not known. */
  cwd: string | undefined;
  /**
   * Deny rules and the never-allowed list apply to every role, but only a `program` needs approval.
   * - `wrapped` is run by a wrapper that needs approval itself, such as `sudo`.
   * - `passthrough` is a wrapper or builtin whose effects are recorded as other steps, such as `timeout` or `cd`.
   */
  role: 'program' | 'wrapped' | 'passthrough';
}

export interface FileRedirection {
  kind: 'redirection';
  access: 'read' | 'write';
  path: ShellArg;
  cwd: string | undefined;
}

export interface UnknownSyntax {
  kind: 'unknown';
  /** What could not be understood, as a noun phrase. */
  what: string;
  /** The syntax may run a command that is not listed in any step. */
  hidesCommands: boolean;
}

export type ShellStep =
  ShellCommand | FileRedirection | UnknownSyntax | { kind: 'forkBomb' } | { kind: 'substitutedHereDocument' };

/** The folders that a line starts with, and read-only access to the file system. */
export interface AnalysisEnvironment {
  cwd: string;
  home: string;
  tempDir: string;
  inspector: Inspector;
}
