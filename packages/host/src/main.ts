export type { CommandEffect, Confinement, Guard, Inspector, PathEffect } from '@helve/core/guard';
export type { SandboxMode, SandboxStatus } from '@helve/sandbox';
export { listToolStores, removeToolStore, type ToolStore } from '@helve/sandbox';
export { createHost } from './host.ts';
export type { Host, HostOptions, HostScope, ImageResizer, Machine } from './types.ts';
