export type { Checkpoints } from '@helve/checkpoint';
export type { ImageResizer, SandboxMode, SandboxStatus } from '@helve/host';
export type { PermissionMode, Permissions, RulesInForce, SandboxRules } from '@helve/policy';
export { createRuntime } from './runtime.ts';
export type { TypedRuntime } from './typed-runtime.ts';
export type {
  CallHooks,
  CallResult,
  HookCall,
  HookDecision,
  RunOptions,
  Runtime,
  RuntimeOptions,
  Scope,
  ToolCall,
} from './types.ts';
