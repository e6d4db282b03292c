export type { CommandEffect, Confinement, Guard, Inspector, PathEffect } from '@helve/core/internal';
export { createHost } from './host.ts';
export type { Host, HostOptions, ImageResizer, Machine, SandboxMode, SandboxStatus } from './types.ts';
