import { textOf } from '@helve/core';
import type { LocalAgent } from '../../agent/agent.ts';
import type { AgentEvent } from '../../agent/events.ts';
import type { OutputFormat } from '../../commands/flags.ts';
import { finishBeforeExit, shutdownSignal } from '../../setup/shutdown.ts';
import type { Workbench } from '../../setup/workbench.ts';
import { print, printJson, warn } from '../print.ts';
import { ENDINGS, Outcome } from './outcome.ts';

interface HeadlessRequest {
  prompt: string;
  format: OutputFormat;
}

/** Answers one request with nobody to ask. Standard output gets only the answer or the JSON. */
export function runHeadless(agent: LocalAgent, workbench: Workbench, request: HeadlessRequest): Promise<number> {
  return finishBeforeExit(answer(agent, workbench, request));
}

async function answer(agent: LocalAgent, workbench: Workbench, { prompt, format }: HeadlessRequest): Promise<number> {
  const { conversationId: session_id, model, mode } = agent.status();
  const { runtime } = agent;
  if (format === 'stream-json') {
    await workbench.toolsReady(shutdownSignal).catch(() => {});
    const tools = runtime.tools.map(({ name }) => name);
    printJson({
      type: 'system',
      subtype: 'init',
      session_id,
      cwd: runtime.workspace,
      model,
      permissionMode: mode,
      tools,
    });
  }

  const outcome = new Outcome();
  let sandboxCheck: Promise<void> | undefined;
  for await (const event of agent.send(prompt, { signal: shutdownSignal })) {
    // Once the first request is on its way, so as not to delay it.
    if (event.type !== 'request') sandboxCheck ??= workbench.checkSandbox();
    outcome.add(event);
    remarkOn(event);
    if (format === 'stream-json' && (event.type === 'reply' || event.type === 'results')) {
      printJson({ type: event.message.role, message: event.message, session_id });
    }
  }
  await sandboxCheck;

  const isError = outcome.ending !== 'done';
  if (isError) warn(outcome.text);
  if (format !== 'text') {
    await agent.catalog.load();
    printJson({
      type: 'result',
      subtype: ENDINGS[outcome.ending].subtype,
      is_error: isError,
      result: outcome.text,
      session_id,
      num_turns: outcome.replies,
      duration_ms: Math.round(performance.now()),
      usage: agent.meter.tokens,
      total_cost_usd: agent.meter.cost(agent.catalog) ?? null,
      permission_denials: outcome.denials,
    });
  } else if (!isError) print(outcome.text);
  return isError ? 1 : 0;
}

function remarkOn(event: AgentEvent): void {
  if (event.type === 'notice') warn(event.text);
  if (event.type === 'retry')
    warn(`${event.reason} Retrying in ${(event.delayMs / 1000).toFixed(1)} s (retry ${event.attempt}).`);
  if (event.type === 'result' && event.denied) warn(textOf(event.result).replaceAll('\n', ' '));
}
