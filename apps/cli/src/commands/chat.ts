import { isatty } from 'node:tty';
import { resolveWritableFolders } from '@helve/system';
import { UserError } from '../agent/errors.ts';
import { writableFoldersOf } from '../agent/toolset.ts';
import type { Agent, AgentConfig } from '../agent/types.ts';
import { readPrompt } from '../frontends/headless/prompt.ts';
import { runHeadless } from '../frontends/headless/run.ts';
import { readStreamInput } from '../frontends/headless/stream-input.ts';
import { warn } from '../frontends/print.ts';
import { loadAgentConfig } from '../setup/agent-config.ts';
import type { Flags } from '../setup/flags.ts';
import { dataPath } from '../setup/locations.ts';
import { onShutdown } from '../setup/shutdown.ts';
import { UsageError } from '../setup/usage-error.ts';

/** `helve [prompt]` and `helve -p [prompt]`. */
export async function chat(prompt: string, flags: Flags): Promise<number> {
  if (flags.forkSession && !flags.continue && typeof flags.resume !== 'string') {
    throw new UsageError('--fork-session needs a conversation to copy: add --continue or --resume ID.');
  }
  if (flags.sessionId && (flags.continue || flags.resume) && !flags.forkSession) {
    throw new UsageError(
      '--session-id names a new conversation, so with --continue or --resume it needs --fork-session.',
    );
  }
  return flags.print ? headless(prompt, flags) : terminal(prompt, flags);
}

async function headless(typed: string, flags: Flags): Promise<number> {
  if (flags.resume === true) throw new UsageError('With -p, --resume needs an id. `helve sessions` lists them.');
  const outputSchema =
    flags.jsonSchema === undefined
      ? undefined
      : (await import('../setup/output-schema.ts')).parseOutputSchema(flags.jsonSchema);
  const isStream = flags.inputFormat === 'stream-json';
  const prompt = isStream ? typed : await readPrompt(typed, lastRuleAsPrompt(flags));
  // A resumed conversation can bring its own provider, whose key the MCP servers must not inherit.
  const resumed = Promise.withResolvers<void>();
  const isResumed = flags.continue || flags.resume;
  const startServersAfter = isResumed ? resumed.promise : undefined;
  const config = await loadAgentConfig(flags, {
    onNotice: warn,
    startServersAfter,
    hasPrompt: !isStream && !isResumed,
  });
  const agent = await startAgent({ ...config, outputSchema }, flags);
  resumed.resolve();
  const input = isStream ? readStreamInput(Bun.stdin.stream().pipeThrough(new TextDecoderStream())) : undefined;
  return runHeadless(agent, { prompt, input, format: flags.outputFormat ?? 'text' });
}

/** If there is no other prompt, the last word that followed a rule was the prompt, and is no longer a rule. */
function lastRuleAsPrompt(flags: Flags): (() => string) | undefined {
  if (!flags.lastRuleWord) return undefined;
  const { flag, word } = flags.lastRuleWord;
  return () => {
    flags[flag]?.splice(flags[flag].lastIndexOf(word), 1);
    return word;
  };
}

async function terminal(prompt: string, flags: Flags): Promise<number> {
  if (flags.outputFormat) throw new UsageError('--output-format needs -p.');
  if (flags.inputFormat) throw new UsageError('--input-format needs -p.');
  if (flags.jsonSchema !== undefined) throw new UsageError('--json-schema needs -p.');
  if (!isatty(0) || !isatty(1)) throw new UsageError('There is no terminal here. Use -p: helve -p "your request".');
  // Work that the first screen does not need waits until that screen is drawn.
  const firstFrame = Promise.withResolvers<void>();
  const config = await loadAgentConfig(flags, {
    isInteractive: true,
    startServersAfter: firstFrame.promise,
    askTrust: async (request) => (await import('../frontends/terminal/trust.ts')).askTrust(request),
  });
  const agent = await startAgent(config, flags);
  const { startTerminal } = await import('../frontends/terminal/start.ts');
  return startTerminal(agent, {
    prompt: prompt || undefined,
    pickConversation: flags.resume === true,
    historyFile: dataPath('history.jsonl'),
    notifications: config.notifications,
    programs: {
      env: process.env,
      writableFolders: resolveWritableFolders(config.workspace, writableFoldersOf(config), process.env),
    },
    onFirstFrame: firstFrame.resolve,
  });
}

async function startAgent(config: AgentConfig, flags: Flags): Promise<Agent> {
  const { openAgent } = await import('../agent/agent.ts');
  const agent = openAgent(config);
  onShutdown(() => agent.close());
  if (flags.continue || typeof flags.resume === 'string') {
    const id = typeof flags.resume === 'string' ? flags.resume : agent.conversations()[0]?.id;
    if (id === undefined)
      throw new UserError('There is no conversation to continue in this folder. Leave out --continue.');
    agent.resume(id, { fork: flags.forkSession, forkId: flags.sessionId });
  }
  await agent.validate();
  return agent;
}
