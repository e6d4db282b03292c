export { createHost } from './host.ts';
export type { Host, HostOptions, ImageResizer, Machine, SandboxMode, SandboxStatus } from './types.ts';
