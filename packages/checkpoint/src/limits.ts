import type { CheckpointLimits } from './types.ts';

export const MB = 1 << 20;
export const DAY_MS = 24 * 60 * 60 * 1000;

export const DEFAULT_LIMITS: CheckpointLimits = {
  fileBytes: 64 * MB,
  treeEntries: 150_000,
  treeBytes: 1024 * MB,
  folderEntries: 10_000,
  folderBytes: 128 * MB,
  historyEntries: 2000,
  historyBytes: 1024 * MB,
  storeBytes: 4096 * MB,
  days: 30,
};

export const inMegabytes = (bytes: number): string => `${Math.ceil(bytes / MB)} MB`;
