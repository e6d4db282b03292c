import type { Stats } from 'node:fs';
import type { State } from '../state.ts';
import type { Rules } from './rules.ts';

/** What tells that a path has not changed, without reading it. */
export type Stamp = Pick<Stats, 'ctimeMs' | 'mtimeMs' | 'size' | 'ino'>;

/** A path as it was last seen. */
export interface Node extends Stamp {
  state: State;
  /** It was seen so soon after a change that a further one might have left the same stamp. */
  isRacy: boolean;
  /** For a folder that could be listed. */
  folder: Folder | undefined;
  /** Its place in the scout's list, from 1; 0 if it has none. */
  slot: number;
}

export interface Folder {
  /** By absolute path. */
  children: Map<string, Node>;
  rules?: Rules;
  /** These rules, and not earlier ones, decided which of the children are ignored. */
  isSorted?: boolean;
}

export const NO_STAMP: Stamp = { ctimeMs: 0, mtimeMs: 0, size: 0, ino: 0 };

/** File times come from a clock that ticks this seldom at worst. */
export const TICK_MS = 20;
/** Where times are whole seconds, they may be even ones. */
const COARSE_TICK_MS = 2000 + TICK_MS;

export function newNode(state: State, { ctimeMs, mtimeMs, size, ino }: Stamp, isRacy: boolean): Node {
  return { state, ctimeMs, mtimeMs, size, ino, isRacy, folder: undefined, slot: 0 };
}

export const unstamped = (state: State): Node => newNode(state, NO_STAMP, false);

export const hasStamp = (node: Stamp, stats: Stamp): boolean =>
  node.ctimeMs === stats.ctimeMs &&
  node.mtimeMs === stats.mtimeMs &&
  node.size === stats.size &&
  node.ino === stats.ino;

export const isRacy = ({ ctimeMs }: Stamp, seenAt: number): boolean =>
  ctimeMs > seenAt - (ctimeMs % 1000 === 0 ? COARSE_TICK_MS : TICK_MS);

export const isIgnored = ({ state }: Node): boolean => state.kind === 'unrecorded' && state.why === 'ignored';
