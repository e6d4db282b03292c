import type { Engine } from './engine.ts';
import type { Turn } from './store/entry.ts';
import type { CheckpointOptions, Checkpoints, Recording } from './types.ts';

/**
 * Records what calls change in a workspace, and puts it back. No file is touched, and little code is loaded,
 * until something is watched or asked for.
 *
 * @example
 * const checkpoints = createCheckpoints({ workspace, directory });
 * checkpoints.beginTurn({ label: 'Rename the helper' });
 * const recording = checkpoints.record();
 * await recording.watchTree();
 * await runCodemod();
 * await recording.finish();
 * await checkpoints.undo();
 */
export function createCheckpoints(options: CheckpointOptions): Checkpoints {
  let turn: Turn = { label: '' };
  let loading: Promise<Engine> | undefined;
  const engine = (): Promise<Engine> => {
    loading ??= import('./engine.ts').then(({ Engine }) => new Engine(options));
    return loading;
  };

  return {
    beginTurn({ label, conversation, id }) {
      turn = { label, conversation, turnId: id };
    },
    record() {
      const ownTurn = turn;
      let started: Promise<Recording> | undefined;
      const recording = (): Promise<Recording> => {
        started ??= engine().then((loaded) => loaded.record(ownTurn));
        return started;
      };
      return {
        watchTree: async () => (await recording()).watchTree(),
        watchPath: async (path) => (await recording()).watchPath(path),
        finish: async () => (await started)?.finish() ?? [],
      };
    },
    undo: async ({ force = false } = {}) => (await engine()).restore('undo', force),
    redo: async ({ force = false } = {}) => (await engine()).restore('redo', force),
    diff: async ({ conversation } = {}) => (await engine()).diff(conversation),
    restorationsSince: async (time) => (await engine()).restorationsSince(time),
    close: async () => (await loading)?.close(),
  };
}
