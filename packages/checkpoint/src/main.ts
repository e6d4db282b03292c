export { createCheckpoints } from './checkpoints.ts';
export type {
  Author,
  CheckpointLimits,
  CheckpointOptions,
  Checkpoints,
  PastRestoration,
  Recording,
  Restoration,
} from './types.ts';

// For Helve's own review and `doctor`.

/** @internal */
export type { ChangedFile, Coverage, FileDiff, Hunk } from './types.ts';
