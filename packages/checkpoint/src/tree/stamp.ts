import type { Stats } from 'node:fs';

/** The `lstat` fields that show whether a path has changed, without reading it. */
export type Stamp = Pick<Stats, 'ctimeMs' | 'mtimeMs' | 'size' | 'ino'>;

export const NO_STAMP: Stamp = { ctimeMs: 0, mtimeMs: 0, size: 0, ino: 0 };

/** The coarsest resolution of the clock that file times come from. */
export const TICK_MS = 20;
/** File systems that store whole seconds may round to two seconds. */
const COARSE_TICK_MS = 2000 + TICK_MS;

export const hasStamp = (node: Stamp, stats: Stamp): boolean =>
  node.ctimeMs === stats.ctimeMs &&
  node.mtimeMs === stats.mtimeMs &&
  node.size === stats.size &&
  node.ino === stats.ino;

export const isRacy = ({ ctimeMs }: Stamp, seenAt: number): boolean =>
  ctimeMs > seenAt - (ctimeMs % 1000 === 0 ? COARSE_TICK_MS : TICK_MS);
