export { createCheckpoints } from './checkpoints.ts';
export type {
  CheckpointLimits,
  CheckpointOptions,
  Checkpoints,
  Coverage,
  PastRestoration,
  Recording,
  Restoration,
} from './types.ts';
