import { literalArg } from '../command/args.ts';
import type { AnalysisEnvironment, KnownOutput, ShellArg, ShellVariable } from '../command/types.ts';
import { isShellSetting, loadsCodeIfSet } from '../programs/variables.ts';

/** What is known about the shell at one point in a line. After a branch, several states are possible. */
export interface ShellState {
  cwd: string | undefined;
  /** The folders that `cd -` and `popd` return to. */
  lastCwd?: string;
  pushed?: readonly (string | undefined)[];
  values: Readonly<Record<string, ShellArg>>;
  /** The variables that the line has put in the environment of later commands. */
  exported: readonly ShellVariable[];
}

/** The possible states after a command succeeds (`ok`) or fails (`failed`), and its output if that is known. */
export interface ExitStates {
  ok: readonly ShellState[];
  failed: readonly ShellState[];
  output?: KnownOutput;
}

const MAX_STATES = 6;

export const initialState = ({ cwd, home, tempDir }: AnalysisEnvironment): ShellState => ({
  cwd,
  values: { HOME: literalArg(home), TMPDIR: literalArg(tempDir) },
  exported: [],
});

export const withAnyStatus = (states: readonly ShellState[], output?: KnownOutput): ExitStates => ({
  ok: states,
  failed: states,
  output,
});
export const allExitStates = ({ ok, failed }: ExitStates): readonly ShellState[] =>
  ok === failed ? ok : distinctStates([...ok, ...failed]);

export function assign(state: ShellState, name: string, value: ShellArg, isExported = false): ShellState {
  const others = state.exported.filter((variable) => variable.name !== name);
  // A variable such as PATH is exported already.
  const reachesCommands = isExported || others.length < state.exported.length || loadsCodeIfSet(name);
  return {
    ...state,
    values: isShellSetting(name) ? state.values : { ...state.values, [name]: value },
    exported: reachesCommands ? [...others, { name, value }] : others,
  };
}

/** Used after a command that may have set any variable. HOME is kept, so that `rm -rf ~` is still recognised. */
export const forgetValues = (state: ShellState): ShellState => ({
  ...state,
  values: Object.fromEntries(Object.entries(state.values).filter(([name]) => name === 'HOME')),
});

const isSame = (one: unknown, other: unknown): boolean =>
  one === other || JSON.stringify(one) === JSON.stringify(other);

/** Merges states into one that keeps only the folder and values that they all share. */
export function mergeStates(states: readonly ShellState[]): ShellState {
  const values = Object.entries(states[0]?.values ?? {});
  const cwd = states[0]?.cwd;
  return {
    cwd: states.every((state) => state.cwd === cwd) ? cwd : undefined,
    values: Object.fromEntries(values.filter(([name, value]) => states.every((s) => isSame(s.values[name], value)))),
    exported: [...new Set(states.flatMap(({ exported }) => exported))],
  };
}

export function distinctStates(states: readonly ShellState[]): readonly ShellState[] {
  const unique = states.filter((state, index) => states.findIndex((other) => isSame(state, other)) === index);
  return unique.length > MAX_STATES ? [mergeStates(unique)] : unique;
}
