import { readdirSync, type Stats } from 'node:fs';
import { type FileInfo, type Files, type FolderEntry, relativeIfInside, ToolError } from '@helve/core';
import type { Guard } from '@helve/core/guard';
import { kindOf } from '../inspector.ts';
import type { ImageResizer } from '../types.ts';
import { PlannedChange, planCreation, textFileOf } from './change.ts';
import { type DecodedFile, loadTextFile } from './decoded-file.ts';
import { fileError } from './errors.ts';
import { readPage } from './lines.ts';
import { ReadHistory } from './read-history.ts';
import { checkIsFile, FileReader, type ResolvedPath, readRange, statOf } from './reader.ts';
import { didYouMean } from './suggest-path.ts';
import { concurrentChangeError, writeAllOrNone } from './transaction.ts';

interface FilesOptions {
  /** The working folder. Paths in messages are relative to it. */
  cwd(): string;
  resizeImage?: ImageResizer;
}

/** Call this once per agent: it keeps the record of files read. The returned function gives one tool call guarded access. */
export function createFiles({ cwd, resizeImage }: FilesOptions): (guard: Guard) => Files {
  const history = new ReadHistory();
  const displayPath = (path: string): string => relativeIfInside(cwd(), path);
  const loadText = (target: ResolvedPath): DecodedFile | undefined =>
    loadTextFile(target, history.statedEncoding(target.realPath));

  return (guard) => {
    async function locate(path: string, kind: 'read' | 'write' = 'read'): Promise<ResolvedPath> {
      const realPath = await guard.authorizePath({ kind, path });
      return { path: displayPath(realPath), realPath };
    }

    function requireStats(target: ResolvedPath): Stats {
      const stats = statOf(target);
      if (stats) return stats;
      const advice = didYouMean(target.realPath, guard, displayPath) ?? `The working folder is ${cwd()}.`;
      throw new ToolError(`${target.path} does not exist. ${advice}`);
    }

    /** Checks the file type before opening, because opening a device can have side effects. */
    async function locateFile(path: string): Promise<ResolvedPath> {
      const target = await locate(path);
      checkIsFile(target.path, requireStats(target));
      return target;
    }

    return {
      async stat(path) {
        const target = await locate(path);
        const stats = statOf(target);
        return stats && infoOf(target, stats);
      },
      async find(path) {
        const target = await locate(path);
        return infoOf(target, requireStats(target));
      },
      list: async (path) => listFolder(await locate(path)),
      readBytes: async (path, range) => readRange(await locateFile(path), range?.offset, range?.length),
      async readText(path) {
        const target = await locateFile(path);
        const decoded = loadText(target);
        if (!decoded) throw new ToolError(`${target.path} is binary, not text.`);
        return decoded.raw;
      },
      async readLines(path, query) {
        const target = await locateFile(path);
        const reader = new FileReader(target);
        const read = await readPage(reader, query, guard.signal).finally(() => reader.close());
        if (read) history.recordRead(target.realPath, read.whole, query, read.page);
        return read?.page;
      },
      async readImage(path, limits) {
        const { loadImage } = await import('./image/load.ts');
        return loadImage(await locateFile(path), limits, resizeImage);
      },
      async openText(path) {
        const target = await locateFile(path);
        const decoded = loadText(target);
        return decoded && textFileOf(target, decoded, history);
      },
      create: async (path, text) => planCreation(await locate(path), text),
      async apply(changes) {
        const writes = changes.flatMap((change) => {
          if (!(change instanceof PlannedChange)) throw new TypeError('apply takes changes from edit or create.');
          return change.isEmpty ? [] : [change.write];
        });
        if (new Set(writes.map(({ realPath }) => realPath)).size < writes.length) {
          throw new TypeError('apply takes one change for each file. Give edit all of its edits together.');
        }
        for (const { path, realPath } of writes) {
          if ((await locate(realPath, 'write')).realPath !== realPath) throw concurrentChangeError(path);
        }
        guard.signal.throwIfAborted();
        writeAllOrNone(writes);
        for (const { realPath, before, after } of writes) history.recordChange(realPath, before, after);
      },
      async write(path, content) {
        const target = await locate(path, 'write');
        const stats = statOf(target);
        if (stats) checkIsFile(target.path, stats);
        writeAllOrNone([{ ...target, before: stats && readRange(target), after: Buffer.from(content) }]);
      },
    };
  };
}

const infoOf = (target: ResolvedPath, stats: Stats): FileInfo => ({ ...target, kind: kindOf(stats), size: stats.size });

function listFolder({ path, realPath }: ResolvedPath): FolderEntry[] {
  try {
    return readdirSync(realPath, { withFileTypes: true })
      .map((entry): FolderEntry => ({ name: entry.name, kind: entry.isSymbolicLink() ? 'link' : kindOf(entry) }))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    throw fileError('read', path, error);
  }
}
