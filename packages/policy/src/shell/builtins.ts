// The builtins that change the shell's state. Each is followed here, and needs no approval of its own.
import { resolve } from 'node:path';
import { parseOptions } from '../programs/options.ts';
import { isShellSetting } from '../programs/variables.ts';
import { literal, rowOf, spread, textsOf, unknownArg } from './args.ts';
import { assign, either, type Flow, type State } from './state.ts';
import { argFrom } from './substitutions.ts';
import type { Trace } from './trace.ts';
import type { Arg, Output } from './types.ts';

/** Undefined if this use is not understood. */
type Builtin = (trace: Trace, args: readonly Arg[], state: State, input?: Output) => Flow | undefined;

const NAME = /^[A-Za-z_]\w*$/;
const PLAIN_SETTINGS = /^( [-+][euxvE]*(o (pipefail|errexit|nounset|xtrace))?)*$/;

/** What follows is still followed: outside a loop or a function, the jump fails. */
const jump: Builtin = (trace, _, state) => {
  trace.jumps.push(state);
  return either([state]);
};

export const BUILTINS: Readonly<Record<string, Builtin>> = {
  cd(trace, args, state) {
    const { operands, has, isUnderstood } = parseOptions(spread(args), '-LP');
    const target = operands[0]?.text === '-' ? folderArg(state.lastCwd) : (operands[0] ?? state.values.HOME);
    return moveTo(trace, state, isUnderstood && operands.length < 2 ? target : undefined, has('-P'));
  },
  pushd(trace, [target, ...others], state) {
    const isPlain = target && others.length === 0 && !/^[-+]/.test(target.text);
    const { ok, failed } = moveTo(trace, state, isPlain ? target : undefined);
    return { ok: ok.map((each) => ({ ...each, pushed: [state.cwd, ...(state.pushed ?? [])] })), failed };
  },
  popd(trace, args, state) {
    const [top, ...pushed] = args.length === 0 ? (state.pushed ?? []) : [];
    return moveTo(trace, { ...state, pushed }, folderArg(top));
  },
  break: jump,
  continue: jump,
  return: jump,
  exit: (_, args, state) => either(args.length < 2 && !args[0]?.computed?.maySplit ? [] : [state]),
  set: (_, args, state) =>
    PLAIN_SETTINGS.test(args.map(({ text }) => ` ${text}`).join('')) ? either([state]) : undefined,
  export(trace, args, state) {
    let next = state;
    for (const { text, computed } of args) {
      const [, name, value] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(text) ?? [];
      if (!name) return undefined;
      const kept = rowOf(next.values, name) ?? unknownArg(`$${name}`);
      next = setVariable(trace, next, name, value === undefined ? kept : { text: value, computed }, true);
    }
    return either([next]);
  },
  unset: (trace, args, state) => setAll(trace, state, args, literal('')),
  read(trace, args, state, input) {
    const { operands, flags, isUnderstood } = parseOptions(args, '-rs -d= -t= -n= -p=');
    const takesLines =
      operands.length === 1 && input?.kind === 'names' && !flags.has('-n') && !flags.get('-d')?.[0]?.text;
    const value = argFrom(takesLines ? input : undefined, '$REPLY');
    return isUnderstood ? setAll(trace, state, operands.length > 0 ? operands : [literal('REPLY')], value) : undefined;
  },
};

export function setVariable(trace: Trace, state: State, name: string, value: Arg, isExported = false): State {
  if (isShellSetting(name))
    trace.unknown(`a change of the shell's own ${name}`, name === 'PS4' || trace.hasLiveSubscript);
  return assign(state, name, value, isExported);
}

function setAll(trace: Trace, state: State, args: readonly Arg[], value: Arg): Flow | undefined {
  const names = textsOf(args);
  if (!names.every((name) => NAME.test(name))) return undefined;
  // `_` is the usual name for a field that is not wanted.
  return either([names.reduce((next, name) => (name === '_' ? next : setVariable(trace, next, name, value)), state)]);
}

const folderArg = (path: string | undefined): Arg | undefined => (path === undefined ? undefined : literal(path));

function moveTo(trace: Trace, state: State, target: Arg | undefined, isPhysical = false): Flow {
  const { inspector } = trace.surroundings;
  const at = (cwd: string | undefined): State[] => [{ ...state, cwd, lastCwd: state.cwd }];
  const from = target?.text.startsWith('/') ? '/' : state.cwd;
  if (!target || target.computed || from === undefined) return { ok: at(undefined), failed: [state] };
  const physical = inspector.realPath(target.text.replace(/^~/, './~'), from);
  const logical = isPhysical ? physical : resolve(from, target.text);
  const [isThere, isPhysicallyThere] = [logical, physical].map((path) => inspector.kindOf(path) === 'folder');
  // A folder that is missing now may be made earlier in the line, and `missing/..` is no folder to bash.
  const isSure = isThere && inspector.kindOf(`${from === '/' ? '' : from}/${target.text}`) === 'folder';
  return { ok: at(!isThere && isPhysicallyThere ? physical : logical), failed: isSure ? [] : [state] };
}
