// What the analysis of a line of shell text finds.
import type { Inspector } from '@helve/core/guard';

/** One word of a command, after expansion. */
export interface Arg {
  /** Its value; or for a glob or a computed word, how it was written. */
  text: string;
  /** The files that it stands for, if it is a glob that matches any. */
  matches?: readonly string[];
  /** Present if its value is only known at run time. */
  computed?: { maySplit: boolean; mayBeFlag: boolean; origin?: Exclude<Output, { kind: 'text' }> };
}

/** Which of the files under a folder a command comes to. Without any of this, all of them. */
export interface Reach {
  /** Only files whose name matches one of these globs. */
  names?: readonly string[];
  /** Not files or folders whose name matches one of these. */
  except?: readonly string[];
  skipsDotFiles?: boolean;
  /** It reads through links to files, or into linked folders too. */
  links?: 'files' | 'all';
  /** Only files that git tracks, read from the working tree or from its own objects. */
  tracked?: 'tree' | 'objects';
  /** Some further test picks among them. */
  isNarrowed?: boolean;
}

/** What is known about the text that a command prints. */
export type Output =
  | { kind: 'text'; text: string }
  /** One plain word, such as a number or a commit. */
  | { kind: 'word' }
  /** Names of files under `roots`, as seen from `cwd`. */
  | { kind: 'names'; roots: readonly Arg[]; cwd: string; reach: Reach };

export interface Variable {
  name: string;
  value: Arg;
}

export interface Command {
  kind: 'command';
  /** The program and its arguments, with wrappers peeled off. */
  args: readonly Arg[];
  /** The words before `args` as it was written: variables and wrappers. */
  prefix: readonly string[];
  /** What the line sets in its environment. */
  variables: readonly Variable[];
  /** Undefined after a `cd` that could not be followed. */
  cwd: string | undefined;
  /**
   * Only a `program` needs approval. A `covered` command is run by one, as with `sudo`. `plumbing` is a wrapper or a
   * builtin that other steps account for. What forbids a command applies to all three.
   */
  role: 'program' | 'covered' | 'plumbing';
}

export interface Redirection {
  kind: 'redirection';
  access: 'read' | 'write';
  path: Arg;
  cwd: string | undefined;
}

export interface Unknown {
  kind: 'unknown';
  /** What could not be understood, as a noun phrase. */
  what: string;
  /** It may run a command that no step lists. */
  hidesCommands: boolean;
}

export type Step = Command | Redirection | Unknown | { kind: 'forkBomb' };

/** Where a line starts. */
export interface Surroundings {
  cwd: string;
  home: string;
  tempDir: string;
  inspector: Inspector;
}
