import { readdirSync, type Stats } from 'node:fs';
import { type FileInfo, type Files, type FolderEntry, relativeIfInside, ToolError } from '@helve/core';
import type { Guard } from '@helve/core/guard';
import { kindOf } from '../inspector.ts';
import type { ImageResizer } from '../types.ts';
import { PlannedChange, planCreation, textFileOf } from './change.ts';
import { type Document, loadDocument } from './document.ts';
import { failure } from './failure.ts';
import { Ledger } from './ledger.ts';
import { readPage } from './lines.ts';
import { didYouMean } from './missing.ts';
import { checkIsFile, type Place, readRange, Source, statOf } from './source.ts';
import { changedMeanwhile, writeAllOrNone } from './transaction.ts';

interface FilesOptions {
  /** The working folder, from which messages spell paths. */
  cwd(): string;
  resizeImage?: ImageResizer;
}

/** The outer call holds what one runtime has read. The inner one gives one call its guarded access. */
export function createFiles({ cwd, resizeImage }: FilesOptions): (guard: Guard) => Files {
  const ledger = new Ledger();
  const shown = (path: string): string => relativeIfInside(cwd(), path);
  const documentAt = (place: Place): Promise<Document | undefined> =>
    loadDocument(place, ledger.statedEncoding(place.realPath));

  return (guard) => {
    async function locate(path: string, kind: 'read' | 'write' = 'read'): Promise<Place> {
      const realPath = await guard.authorizePath({ kind, path });
      return { path: shown(realPath), realPath };
    }

    function requireStats(place: Place): Stats {
      const stats = statOf(place);
      if (stats) return stats;
      const advice = didYouMean(place.realPath, guard, shown) ?? `The working folder is ${cwd()}.`;
      throw new ToolError(`${place.path} does not exist. ${advice}`);
    }

    /** Looks before anything is opened, since opening a device can already have an effect. */
    async function locateFile(path: string): Promise<Place> {
      const place = await locate(path);
      checkIsFile(place.path, requireStats(place));
      return place;
    }

    return {
      async stat(path) {
        const place = await locate(path);
        const stats = statOf(place);
        return stats && infoOf(place, stats);
      },
      async find(path) {
        const place = await locate(path);
        return infoOf(place, requireStats(place));
      },
      list: async (path) => listFolder(await locate(path)),
      readBytes: async (path, range) => readRange(await locateFile(path), range?.offset, range?.length),
      async readText(path) {
        const place = await locateFile(path);
        const document = await documentAt(place);
        if (!document) throw new ToolError(`${place.path} is binary, not text.`);
        return document.raw;
      },
      async readLines(path, query) {
        const place = await locateFile(path);
        const source = new Source(place);
        const read = await readPage(source, query, guard.signal).finally(() => source.close());
        if (read) ledger.noteRead(place.realPath, read.whole, query, read.page);
        return read?.page;
      },
      async readImage(path, limits) {
        const { loadImage } = await import('./image/load.ts');
        return loadImage(await locateFile(path), limits, resizeImage);
      },
      async openText(path) {
        const place = await locateFile(path);
        const document = await documentAt(place);
        return document && textFileOf(place, document, ledger);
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
          if ((await locate(realPath, 'write')).realPath !== realPath) throw changedMeanwhile(path);
        }
        guard.signal.throwIfAborted();
        writeAllOrNone(writes);
        for (const { realPath, before, after } of writes) ledger.noteChange(realPath, before, after);
      },
      async write(path, content) {
        const place = await locate(path, 'write');
        const stats = statOf(place);
        if (stats) checkIsFile(place.path, stats);
        writeAllOrNone([{ ...place, before: stats && readRange(place), after: Buffer.from(content) }]);
      },
    };
  };
}

const infoOf = (place: Place, stats: Stats): FileInfo => ({ ...place, kind: kindOf(stats), size: stats.size });

function listFolder({ path, realPath }: Place): FolderEntry[] {
  try {
    return readdirSync(realPath, { withFileTypes: true })
      .map((entry): FolderEntry => ({ name: entry.name, kind: entry.isSymbolicLink() ? 'link' : kindOf(entry) }))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    throw failure('read', path, error);
  }
}
