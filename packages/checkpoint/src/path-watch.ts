import type { Change } from './change.ts';
import { parentOf } from './names.ts';
import { observe, statsOf } from './observe.ts';
import type { State } from './state.ts';
import type { Turn } from './store/entry.ts';
import type { Store } from './store/store.ts';

/**
 * Puts a path's state on disk before a file tool changes it, with the folders that the tool would create.
 * Gives the function that records how they were left.
 */
export function watchPath(store: Store, turn: Turn, path: string): () => Change[] {
  if (!store.covers(path)) return () => [];
  const paths = [path];
  for (let up = parentOf(path); store.covers(up) && statsOf(up) === 'absent'; up = parentOf(up)) paths.unshift(up);

  store.history.requireRoom(turn);
  const entry = store.history.entryFor(turn);
  const look = (path: string): State =>
    observe(store.prefix + path, store.limits.fileBytes, (chunks) => entry.keep(chunks));
  const opened = paths.map(store.relative).map((path) => ({ key: entry.newKey(), path, before: look(path) }));
  entry.append(opened);

  return () => {
    const closed = opened.map((change) => ({ ...change, after: look(change.path) }));
    entry.append(closed);
    return closed;
  };
}
