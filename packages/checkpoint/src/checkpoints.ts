import type { CheckpointService } from './service.ts';
import type { Turn } from './store/entry.ts';
import type { Author, CheckpointOptions, Checkpoints, Recording } from './types.ts';

/**
 * Records what calls change in a workspace, and restores it. No file is accessed, and little code is loaded,
 * until the first call that needs it.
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
export function createCheckpoints(options: CheckpointOptions): Required<Checkpoints> {
  let turn: Turn = { label: '' };
  let author: Author | undefined;
  let loading: Promise<CheckpointService> | undefined;
  const service = (): Promise<CheckpointService> => {
    loading ??= import('./service.ts').then(({ CheckpointService }) => new CheckpointService(options));
    return loading;
  };

  return {
    directory: options.directory,
    beginTurn({ label, conversation, id, ancestors }) {
      turn = { label, conversation, turnId: id };
      author = conversation === undefined ? undefined : { conversation, ancestors };
    },
    record() {
      const [ownTurn, ownAuthor] = [turn, author];
      let started: Promise<Recording> | undefined;
      let own: Recording | undefined;
      const recording = (): Promise<Recording> => {
        started ??= service().then((loaded) => {
          own = loaded.record(ownTurn, ownAuthor);
          return own;
        });
        return started;
      };
      return {
        conversation: ownAuthor?.conversation,
        conversationFiles: async () => (await recording()).conversationFiles?.() ?? [],
        watchTree: async (command) => (await recording()).watchTree(command),
        unsavedPaths: () => own?.unsavedPaths?.() ?? [],
        noteUnsavedReadOnly: () => own?.noteUnsavedReadOnly?.(),
        watchBackground: (command, ended) => own?.watchBackground?.(command, ended),
        removedFiles: () => own?.removedFiles?.() ?? new Map(),
        changedFiles: () => own?.changedFiles?.() ?? [],
        ownContent: async (path, base) => (await recording()).ownContent?.(path, base),
        originOf: async (path) => (await recording()).originOf?.(path) ?? path,
        watchPath: async (path) => (await recording()).watchPath(path),
        finish: async () => (await started)?.finish() ?? [],
      };
    },
    undo: async (how = {}) => (await service()).restore('undo', how),
    redo: async (how = {}) => (await service()).restore('redo', { ...how, rest: false }),
    rewind: async (how) => (await service()).rewind(how),
    changes: async (which) => (await service()).changes(which),
    diff: async ({ conversation } = {}) => (await service()).diff(conversation),
    restorationsSince: async (time, by) => (await service()).restorationsSince(time, by),
    coverage: async () => (await service()).coverage(),
    close: async () => (await loading)?.close(),
  };
}
