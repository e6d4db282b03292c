import os from 'node:os';
import type { HostOptions } from '@helve/host';
import { embeddedRipgrep } from './embedded/ripgrep.ts';
import { cachePath } from './locations.ts';

const carried = embeddedRipgrep;
let unpacked: string | undefined;

/** The ripgrep that the single binary carries. Run from source there is none, and the host finds the installed one. */
export const ripgrep: HostOptions['ripgrep'] =
  carried &&
  (async () => {
    const { isUsable, unpack } = await import('./embedded/unpack.ts');
    // A cleaner may empty the cache during a long session.
    if (!unpacked || !isUsable(unpacked)) {
      unpacked = await unpack(carried, cachePath(), os.tmpdir());
    }
    return unpacked ?? 'rg';
  });
