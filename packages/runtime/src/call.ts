import type { Tool, User } from '@helve/core';
import type { Host } from '@helve/host';
import type { Policy } from '@helve/policy';
import type { Registry } from './registry.ts';
import type { Turns } from './turns.ts';
import type { RunOptions, RuntimeOptions } from './types.ts';

/** What all the calls of one runtime share. */
export interface Services {
  options: RuntimeOptions;
  registry: Registry;
  host: Host;
  policy: Policy;
  calls: Turns;
  /** The user is asked one thing at a time. */
  questions: Turns;
}

/** A call whose tool was found and whose input was parsed. */
export interface Call extends Pick<RunOptions, 'approved' | 'onStart' | 'onProgress'> {
  id: string;
  tool: Tool;
  input: unknown;
  signal: AbortSignal;
  user: User;
  services: Services;
}
