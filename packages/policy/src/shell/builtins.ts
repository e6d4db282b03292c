// Simulates the builtins that change the shell's state, such as `cd` and `export`. They need no approval.

import { resolve } from 'node:path';
import { literalArg, textsOf, unknownArg, withGlobMatches } from '../command/args.ts';
import { lookUpRow } from '../command/lookup.ts';
import type { KnownOutput, ShellArg } from '../command/types.ts';
import { literalPath } from '../paths/locations.ts';
import { parseOptions } from '../programs/options.ts';
import { isShellSetting } from '../programs/variables.ts';
import type { StepRecorder } from './recorder.ts';
import { assign, type ExitStates, type ShellState, withAnyStatus } from './state.ts';
import { argFrom } from './substitutions.ts';

/** Returns undefined if the arguments cannot be analysed. */
type Builtin = (
  recorder: StepRecorder,
  args: readonly ShellArg[],
  state: ShellState,
  input?: KnownOutput,
) => ExitStates | undefined;

const NAME = /^[A-Za-z_]\w*$/;
const PLAIN_SETTINGS = /^( [-+][euxvE]*(o (pipefail|errexit|nounset|xtrace))?)*$/;

/** Later commands are still analysed, because outside a loop or a function the jump fails and they run. */
const recordJump: Builtin = (recorder, _, state) => {
  recorder.jumps.push(state);
  return withAnyStatus([state]);
};

export const BUILTINS: Readonly<Record<string, Builtin>> = {
  cd(recorder, args, state) {
    const { operands, has, isUnderstood } = parseOptions(withGlobMatches(args), '-LP');
    const target = operands[0]?.text === '-' ? folderArg(state.lastCwd) : (operands[0] ?? state.values.HOME);
    return changeFolder(recorder, state, isUnderstood && operands.length < 2 ? target : undefined, has('-P'));
  },
  pushd(recorder, [target, ...others], state) {
    const isPlain = target && others.length === 0 && !/^[-+]/.test(target.text);
    const { ok, failed } = changeFolder(recorder, state, isPlain ? target : undefined);
    return { ok: ok.map((each) => ({ ...each, pushed: [state.cwd, ...(state.pushed ?? [])] })), failed };
  },
  popd(recorder, args, state) {
    const [top, ...pushed] = args.length === 0 ? (state.pushed ?? []) : [];
    return changeFolder(recorder, { ...state, pushed }, folderArg(top));
  },
  break: recordJump,
  continue: recordJump,
  return: recordJump,
  exit: (_, args, state) => withAnyStatus(args.length < 2 && !args[0]?.computed?.maySplit ? [] : [state]),
  set: (_, args, state) =>
    PLAIN_SETTINGS.test(args.map(({ text }) => ` ${text}`).join('')) ? withAnyStatus([state]) : undefined,
  export(recorder, args, state) {
    let next = state;
    for (const { text, computed } of args) {
      const [, name, value] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(text) ?? [];
      if (!name) return undefined;
      const kept = lookUpRow(next.values, name) ?? unknownArg(`$${name}`);
      next = setVariable(recorder, next, name, value === undefined ? kept : { text: value, computed }, true);
    }
    return withAnyStatus([next]);
  },
  unset: (recorder, args, state) => setAll(recorder, state, args, literalArg('')),
  read(recorder, args, state, input) {
    const { operands, flags, isUnderstood } = parseOptions(args, '-rs -d= -t= -n= -p=');
    const takesLines =
      operands.length === 1 && input?.kind === 'names' && !flags.has('-n') && !flags.get('-d')?.[0]?.text;
    const value = argFrom(takesLines ? input : undefined, '$REPLY');
    return isUnderstood
      ? setAll(recorder, state, operands.length > 0 ? operands : [literalArg('REPLY')], value)
      : undefined;
  },
};

export function setVariable(
  recorder: StepRecorder,
  state: ShellState,
  name: string,
  value: ShellArg,
  isExported = false,
): ShellState {
  if (isShellSetting(name))
    recorder.addUnknown(`a change to the shell variable ${name}`, name === 'PS4' || recorder.hasCommandInSubscript);
  return assign(state, name, value, isExported);
}

function setAll(
  recorder: StepRecorder,
  state: ShellState,
  args: readonly ShellArg[],
  value: ShellArg,
): ExitStates | undefined {
  const names = textsOf(args);
  if (!names.every((name) => NAME.test(name))) return undefined;
  // `_` is the usual name for a field that is not wanted.
  return withAnyStatus([
    names.reduce((next, name) => (name === '_' ? next : setVariable(recorder, next, name, value)), state),
  ]);
}

const folderArg = (path: string | undefined): ShellArg | undefined =>
  path === undefined ? undefined : literalArg(path);

function changeFolder(
  recorder: StepRecorder,
  state: ShellState,
  target: ShellArg | undefined,
  isPhysical = false,
): ExitStates {
  const { inspector } = recorder.environment;
  const at = (cwd: string | undefined): ShellState[] => [{ ...state, cwd, lastCwd: state.cwd }];
  const from = target?.text.startsWith('/') ? '/' : state.cwd;
  if (!target || target.computed || from === undefined) return { ok: at(undefined), failed: [state] };
  const physical = inspector.realPath(literalPath(target.text), from);
  const logical = isPhysical ? physical : resolve(from, target.text);
  const [exists, existsPhysically] = [logical, physical].map((path) => inspector.kindOf(path) === 'folder');
  // `cd` may succeed or fail unless the folder exists now. An earlier command may create it, and bash rejects
  // `missing/..`.
  const cannotFail = exists && inspector.kindOf(`${from === '/' ? '' : from}/${target.text}`) === 'folder';
  return { ok: at(!exists && existsPhysically ? physical : logical), failed: cannotFail ? [] : [state] };
}
