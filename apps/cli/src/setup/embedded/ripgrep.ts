import type { Embedded } from './unpack.ts';

/** `scripts/build.ts` replaces this module with one that carries the program. */
export const embeddedRipgrep: Embedded | undefined = undefined;
