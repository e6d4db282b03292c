const CALL_EVENTS = ['PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'PermissionRequest'] as const;
const GUARD_EVENTS = ['PreToolUse', 'PermissionRequest', 'UserPromptSubmit'];

const HOOK_EVENTS = [
  ...CALL_EVENTS,
  'UserPromptSubmit',
  'Stop',
  'SubagentStop',
  'SessionStart',
  'SessionEnd',
  'PreCompact',
  'Notification',
] as const;

export type HookEvent = (typeof HOOK_EVENTS)[number];

export const isHookEvent = (name: string): name is HookEvent => HOOK_EVENTS.includes(name as HookEvent);

export const isCallEvent = (name: string): boolean => CALL_EVENTS.some((event) => event === name);

/** Whether a hook of this event can refuse a call or a prompt. */
export const isGuardEvent = (name = ''): boolean => GUARD_EVENTS.includes(name);

/** A command that the user has set to run on an event. */
export interface Hook {
  event: HookEvent;
  matcher?: string;
  /** A permission rule that the call must match. */
  if?: string;
  /** Shell text, or with `args` the name of a program. */
  command: string;
  args?: string[];
  /** In seconds. */
  timeout?: number;
  /** Nothing waits for the hook, and it decides nothing. */
  async?: boolean;
  /** With `block`, a hook that crashes or times out blocks as if it had exited with 2. */
  onFailure?: 'block' | 'continue';
  /** Where it starts, if that is not the workspace but a folder above it. */
  folder?: string;
  /** The agent can edit the scripts that a project's hook calls, so such a hook runs in the sandbox. */
  isFromProject: boolean;
  /** Added to the environment. */
  env: Record<string, string>;
}
