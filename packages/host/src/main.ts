export type { SandboxMode, SandboxStatus } from '@helve/sandbox';
export { listToolStores, removeToolStore, type ToolStore } from '@helve/sandbox';
export { createHost } from './host.ts';
export type { Host, HostOptions, HostScope, ImageResizer } from './types.ts';
