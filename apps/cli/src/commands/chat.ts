import { isatty } from 'node:tty';
import { LocalAgent } from '../agent/agent.ts';
import type { Conversation } from '../agent/conversation/conversation.ts';
import { ConversationStore } from '../agent/conversation/store.ts';
import { Failure, UsageError } from '../agent/errors.ts';
import { readPrompt } from '../frontends/headless/prompt.ts';
import { runHeadless } from '../frontends/headless/run.ts';
import { warn } from '../frontends/print.ts';
import { dataPath } from '../setup/locations.ts';
import { onShutdown } from '../setup/shutdown.ts';
import { openWorkbench, type Workbench } from '../setup/workbench.ts';
import type { Flags } from './flags.ts';

/** `helve [prompt]` and `helve -p [prompt]`. */
export async function chat(prompt: string, flags: Flags): Promise<number> {
  if (flags.forkSession && !flags.continue && typeof flags.resume !== 'string') {
    throw new UsageError('--fork-session needs a conversation to copy: add --continue or --resume ID.');
  }
  return flags.print ? headless(prompt, flags) : terminal(prompt, flags);
}

async function headless(typed: string, flags: Flags): Promise<number> {
  if (flags.resume === true) throw new UsageError('With -p, --resume needs an id. `helve sessions` lists them.');
  const prompt = await readPrompt(typed);
  const workbench = await openWorkbench(flags, { onNotice: warn });
  return runHeadless(await startAgent(workbench, flags), workbench, { prompt, format: flags.outputFormat ?? 'text' });
}

async function terminal(prompt: string, flags: Flags): Promise<number> {
  if (flags.outputFormat) throw new UsageError('--output-format needs -p.');
  if (!isatty(0) || !isatty(1)) throw new UsageError('There is no terminal here. Use -p: helve -p "your request".');
  const workbench = await openWorkbench(flags, {
    canAnswer: true,
    withViews: true,
    askTrust: async (request) => (await import('../frontends/terminal/trust.tsx')).askTrust(request),
  });
  const agent = await startAgent(workbench, flags);
  const { startTerminal } = await import('../frontends/terminal/start.tsx');
  // Neither is needed for the first screen.
  setTimeout(() => Promise.allSettled([workbench.checkSandbox(), agent.catalog.load()]), 100);
  return startTerminal(agent, {
    prompt: prompt || undefined,
    pickConversation: flags.resume === true,
    historyFile: dataPath('history.jsonl'),
  });
}

async function startAgent(workbench: Workbench, flags: Flags): Promise<LocalAgent> {
  const { appendSystemPrompt, maxTurns, maxBudgetUsd } = flags;
  const store = new ConversationStore(workbench.runtime.workspace, workbench.notices.add);
  const conversation = chooseConversation(store, flags);
  const agent = new LocalAgent({ workbench, store, conversation, appendSystemPrompt, maxTurns, maxBudgetUsd });
  onShutdown(() => agent.close());
  if (maxBudgetUsd !== undefined) {
    await agent.catalog.load();
    agent.requirePrice();
  }
  return agent;
}

function chooseConversation(store: ConversationStore, flags: Flags): Conversation {
  if (!flags.continue && typeof flags.resume !== 'string') return store.create();
  const id = typeof flags.resume === 'string' ? flags.resume : store.list()[0]?.id;
  if (id === undefined) throw new Failure('There is no conversation to continue in this folder. Leave out --continue.');
  return flags.forkSession ? store.fork(id) : store.open(id);
}
