import type { AsyncLocalStorage } from 'node:async_hooks';
import type { Tool, User } from '@helve/core';
import type { Host, HostScope } from '@helve/host';
import type { PermissionMode, Policy } from '@helve/policy';
import type { CallQueue } from './call-queue.ts';
import type { Registry } from './registry.ts';
import type { RunOptions, RuntimeOptions } from './types.ts';
import type { WriteLock } from './write-lock.ts';

/** The state of one workspace, which all its agents share. */
export interface Services {
  options: RuntimeOptions;
  host: Host;
  policy: Policy;
  /** The user is asked one question at a time. */
  questions: CallQueue;
  writeLock: WriteLock;
  /** Settles when all "always" answers have been saved. */
  savingAnswers?: Promise<unknown>;
  /** The calls that failed on a path that undo cannot save. If one is repeated, the user is asked about it. */
  blockedCalls: Set<string>;
  currentCall: AsyncLocalStorage<RunningCall>;
}

/** The state of one agent. */
export interface ScopeState {
  registry: Registry;
  host: HostScope;
  mode: PermissionMode;
  isSubagent: boolean;
  calls: CallQueue;
}

/** What a nested call needs to know about the call that made it, in order not to wait for that call. */
export interface RunningCall {
  scope: ScopeState;
  nestedCalls: CallQueue;
  hasEnded(): boolean;
  /** The owner of the write lock, if this call or one above it holds the lock. */
  lockOwner(): object | undefined;
}

/** The call whose tool is running the current code. Code that outlives its call, such as a timer, has none. */
export function runningCallOf({ currentCall }: Services): RunningCall | undefined {
  const current = currentCall.getStore();
  return current?.hasEnded() ? undefined : current;
}

/** A call whose tool was found and whose input was parsed. */
export interface Call extends Pick<RunOptions, 'approved' | 'onStart' | 'onProgress' | 'onFileAccess'> {
  id: string;
  tool: Tool;
  input: unknown;
  signal: AbortSignal;
  user: User;
  scope: ScopeState;
  services: Services;
  /** Set if a tool made this call. */
  parent: RunningCall | undefined;
  isAllowedByHook?: boolean;
  /** Why a hook wants the user to be asked. */
  hookQuestion?: string;
}

/** What recording changes and asking the user need of a call. A hook's program has this much too. */
export type Activity = Omit<Call, 'tool'> & { tool: Pick<Tool, 'name'> };
