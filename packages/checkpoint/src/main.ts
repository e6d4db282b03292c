export { createCheckpoints } from './checkpoints.ts';
export type {
  CheckpointLimits,
  CheckpointOptions,
  Checkpoints,
  PastRestoration,
  Recording,
  Restoration,
} from './types.ts';
