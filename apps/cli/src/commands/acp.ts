import { isatty } from 'node:tty';
import { ndJsonStream } from '@agentclientprotocol/sdk';
import { openAgent } from '../agent/agent.ts';
import { ConversationStore } from '../agent/conversation/store.ts';
import { serveEditor } from '../frontends/acp/server.ts';
import type { OpenAgent } from '../frontends/acp/session.ts';
import { warn } from '../frontends/print.ts';
import { loadAgentConfig } from '../setup/agent-config.ts';
import type { Flags } from '../setup/flags.ts';
import { dataPath } from '../setup/locations.ts';
import { takeProtocolOutput } from '../setup/protocol-output.ts';
import { workspaceOf } from '../setup/settings/flags.ts';
import { finishBeforeExit, shutdownSignal } from '../setup/shutdown.ts';
import { UsageError } from '../setup/usage-error.ts';

const REFUSED_FLAGS: [reason: string, flags: Partial<Record<keyof Flags, string>>][] = [
  ['the editor chooses the folder', { cwd: '--cwd', worktree: '--worktree' }],
  [
    'the editor chooses the conversation',
    { continue: '--continue', resume: '--resume', sessionId: '--session-id', forkSession: '--fork-session' },
  ],
  ['it would trust every project that the editor opens, and Helve asks about each one', { trust: '--trust' }],
  [
    'the protocol decides the format',
    { inputFormat: '--input-format', outputFormat: '--output-format', jsonSchema: '--json-schema' },
  ],
];

/** `helve acp`. The other flags apply to every session. */
export async function acp(flags: Flags): Promise<number> {
  for (const [reason, refused] of REFUSED_FLAGS) {
    const given = Object.entries(refused).find(([key]) => key in flags);
    if (given) throw new UsageError(`Leave out ${given[1]}: with helve acp, ${reason}.`);
  }
  if (isatty(0)) warn('This command is for an editor to start, and waits for its messages. Press Ctrl+D to end.');
  await finishBeforeExit(
    serveEditor(ndJsonStream(takeProtocolOutput(), Bun.stdin.stream()), {
      open: (request) => openForEditor(request, flags),
      conversationsIn: (cwd) => new ConversationStore(workspaceOf({ cwd }), dataPath(), warn).list(),
      signal: shutdownSignal,
    }),
  );
  return 0;
}

async function openForEditor(request: Parameters<OpenAgent>[0], flags: Flags): ReturnType<OpenAgent> {
  const { id, isStored, cwd, additionalDirectories, mcpServers, askTrust } = request;
  const editorsServers = Object.keys(mcpServers).length > 0 ? [JSON.stringify({ mcpServers })] : [];
  // A resumed conversation can bring its own provider, whose key the MCP servers must not inherit.
  const resumed = Promise.withResolvers<void>();
  const config = await loadAgentConfig(
    {
      ...flags,
      cwd,
      sessionId: isStored ? undefined : id,
      addDir: [...(flags.addDir ?? []), ...additionalDirectories],
      mcpConfig: [...editorsServers, ...(flags.mcpConfig ?? [])],
    },
    {
      canAnswer: true,
      askTrust,
      howToTrust: 'start a new conversation and say yes when asked',
      startServersAfter: resumed.promise,
    },
  );
  const agent = openAgent(config);
  try {
    if (isStored) agent.resume(id);
    await agent.validate();
  } catch (error) {
    await agent.close();
    throw error;
  }
  resumed.resolve();
  return agent;
}
