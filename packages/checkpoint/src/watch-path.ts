import type { Change } from './change.ts';
import { readState, statsOf } from './observe.ts';
import { parentOf } from './paths.ts';
import type { PathState } from './state.ts';
import type { Turn } from './store/entry.ts';
import type { Store } from './store/store.ts';

/**
 * Stores a path's state before a file tool changes it, along with the missing folders that the tool would create.
 * Returns a function that records their state afterwards.
 */
export function watchPath(store: Store, turn: Turn, path: string): () => Change[] {
  if (!store.covers(path)) return () => [];
  const paths = [path];
  for (let up = parentOf(path); store.covers(up) && statsOf(up) === 'absent'; up = parentOf(up)) paths.unshift(up);

  store.history.requireBelowSizeLimit(turn);
  const entry = store.history.entryFor(turn);
  const currentState = (path: string): PathState =>
    readState(store.absolute(path), store.limits.fileBytes, (chunks) => entry.keep(chunks));
  const opened = paths.map(store.relative).map((path) => ({ key: entry.newKey(), path, before: currentState(path) }));
  entry.append(opened);

  return () => {
    const closed = opened.map((change) => ({ ...change, after: currentState(change.path) }));
    entry.append(closed);
    return closed;
  };
}
