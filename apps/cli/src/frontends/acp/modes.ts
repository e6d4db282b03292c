import type { SessionMode } from '@agentclientprotocol/sdk';
import { PERMISSION_MODES } from '@helve/policy';
import type { PermissionMode } from '@helve/runtime';

const MODES: Record<PermissionMode, Omit<SessionMode, 'id'>> = {
  default: { name: 'Ask', description: 'Asks before edits and commands' },
  acceptEdits: { name: 'Accept edits', description: 'Edits the project without asking, and asks before commands' },
  auto: { name: 'Auto', description: 'Edits and sandboxed commands run without asking' },
  plan: { name: 'Plan', description: 'Reads and plans, and changes nothing' },
  dontAsk: { name: 'Do not ask', description: 'Denies whatever would need approval' },
  bypassPermissions: { name: 'Bypass permissions', description: 'Runs everything that no rule denies' },
};

export const AVAILABLE_MODES: SessionMode[] = PERMISSION_MODES.map((id) => ({ id, ...MODES[id] }));
