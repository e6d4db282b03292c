export type { ImageResizer, SandboxStatus } from '@helve/host';
export type { PermissionMode, Permissions } from '@helve/policy';
export { createRuntime } from './runtime.ts';
export type { CallResult, RunOptions, Runtime, RuntimeOptions, ToolCall } from './types.ts';
