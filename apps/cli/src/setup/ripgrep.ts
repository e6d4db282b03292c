import os from 'node:os';
import type { HostOptions } from '@helve/host';
import { isExecutable } from '@helve/system';
import { embeddedRipgrep } from './embedded/ripgrep.ts';
import { cachePath } from './locations.ts';

const embedded = embeddedRipgrep;
let unpacked: string | undefined;

/** The ripgrep that is embedded in the single binary. When Helve runs from source, the host finds the installed one. */
export const ripgrep: HostOptions['ripgrep'] =
  embedded &&
  (async () => {
    // A cleaner may empty the cache during a long session.
    if (!unpacked || !isExecutable(unpacked)) {
      const { unpack } = await import('./embedded/unpack.ts');
      unpacked = await unpack(embedded, cachePath(), os.tmpdir());
    }
    return unpacked ?? 'rg';
  });
