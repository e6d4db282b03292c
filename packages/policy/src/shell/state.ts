import { isShellSetting, loadsCodeIfSet } from '../programs/variables.ts';
import { literal } from './args.ts';
import type { Arg, Output, Surroundings, Variable } from './types.ts';

/** What the shell is known to hold at one point of a line. A branch gives several. */
export interface State {
  cwd: string | undefined;
  /** Where `cd -` and `popd` lead. */
  lastCwd?: string;
  pushed?: readonly (string | undefined)[];
  values: Readonly<Record<string, Arg>>;
  /** The variables that the line has put in the environment of later commands. */
  exported: readonly Variable[];
}

/** The states in which a command can end, by its exit status, and what it prints. */
export interface Flow {
  ok: readonly State[];
  failed: readonly State[];
  output?: Output;
}

const MOST_STATES = 6;

export const initialState = ({ cwd, home, tempDir }: Surroundings): State => ({
  cwd,
  values: { HOME: literal(home), TMPDIR: literal(tempDir) },
  exported: [],
});

export const either = (states: readonly State[], output?: Output): Flow => ({ ok: states, failed: states, output });
export const endsOf = ({ ok, failed }: Flow): readonly State[] => (ok === failed ? ok : distinct([...ok, ...failed]));

export function assign(state: State, name: string, value: Arg, isExported = false): State {
  const others = state.exported.filter((variable) => variable.name !== name);
  // A variable such as PATH is exported already.
  const reachesCommands = isExported || others.length < state.exported.length || loadsCodeIfSet(name);
  return {
    ...state,
    values: isShellSetting(name) ? state.values : { ...state.values, [name]: value },
    exported: reachesCommands ? [...others, { name, value }] : others,
  };
}

/** After something that may have set any variable. HOME stays, so that `rm -rf ~` is still recognised. */
export const forgetValues = (state: State): State => ({
  ...state,
  values: Object.fromEntries(Object.entries(state.values).filter(([name]) => name === 'HOME')),
});

const isSame = (one: unknown, other: unknown): boolean =>
  one === other || JSON.stringify(one) === JSON.stringify(other);

/** One state that holds only what all of these agree on. */
export function common(states: readonly State[]): State {
  const values = Object.entries(states[0]?.values ?? {});
  const cwd = states[0]?.cwd;
  return {
    cwd: states.every((state) => state.cwd === cwd) ? cwd : undefined,
    values: Object.fromEntries(values.filter(([name, value]) => states.every((s) => isSame(s.values[name], value)))),
    exported: [...new Set(states.flatMap(({ exported }) => exported))],
  };
}

export function distinct(states: readonly State[]): readonly State[] {
  const unique = states.filter((state, index) => states.findIndex((other) => isSame(state, other)) === index);
  return unique.length > MOST_STATES ? [common(unique)] : unique;
}
