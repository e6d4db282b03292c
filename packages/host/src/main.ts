export type { CommandEffect, Confinement, Guard, Inspector, PathEffect } from '@helve/core/guard';
export { createHost } from './host.ts';
export type { Host, HostOptions, ImageResizer, Machine, SandboxMode, SandboxStatus } from './types.ts';
