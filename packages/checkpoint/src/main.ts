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
  LineRange,
  OwnContent,
  PastRestoration,
  Recording,
  Restoration,
} from './types.ts';
