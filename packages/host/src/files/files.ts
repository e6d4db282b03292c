import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Files } from '@helve/core';
import type { Guard } from '@helve/core/internal';
import { kindOf } from '../inspector.ts';
import type { ImageResizer } from '../types.ts';

export function createFiles(_options: { resizeImage?: ImageResizer }): (guard: Guard) => Files {
  return (guard) => ({
    async stat(path) {
      const realPath = await guard.clearPath({ kind: 'read', path });
      const stats = statSync(realPath, { throwIfNoEntry: false });
      return stats && { kind: kindOf(stats), size: stats.size, realPath };
    },
    async readBytes(path, { offset = 0, length = Infinity } = {}) {
      return readFileSync(await guard.clearPath({ kind: 'read', path })).subarray(offset, offset + length);
    },
    readText: async (path) => readFileSync(await guard.clearPath({ kind: 'read', path }), 'utf8'),
    async write(path, content) {
      const realPath = await guard.clearPath({ kind: 'write', path });
      mkdirSync(dirname(realPath), { recursive: true });
      writeFileSync(realPath, content);
    },
  });
}
