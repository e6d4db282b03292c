export { createCheckpoints } from './checkpoints.ts';
export type { CheckpointOptions, Checkpoints, Limits, Recording, Restoration } from './types.ts';
