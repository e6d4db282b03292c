export { createCheckpoints } from './checkpoints.ts';
export type {
  Author,
  ChangedFile,
  CheckpointLimits,
  CheckpointOptions,
  Checkpoints,
  Coverage,
  FileDiff,
  Hunk,
  PastRestoration,
  Recording,
  Restoration,
} from './types.ts';
