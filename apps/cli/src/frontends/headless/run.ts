import { textOf } from '@helve/core';
import type { AgentEvent } from '../../agent/events.ts';
import type { Agent } from '../../agent/types.ts';
import type { OutputFormat } from '../../setup/flags.ts';
import { finishBeforeExit, shutdownSignal } from '../../setup/shutdown.ts';
import { print, printJson, warn } from '../print.ts';
import { ENDINGS, Outcome } from './outcome.ts';

interface HeadlessRequest {
  prompt: string;
  /** The part of the prompt that was not piped in. */
  typed: string;
  format: OutputFormat;
}

/** Answers one request with nobody to ask. Standard output gets only the answer or the JSON. */
export function runHeadless(agent: Agent, request: HeadlessRequest): Promise<number> {
  return finishBeforeExit(answer(agent, request));
}

async function answer(agent: Agent, { prompt, typed, format }: HeadlessRequest): Promise<number> {
  const { conversationId: session_id, model, mode } = agent.status();
  if (format === 'stream-json') {
    await agent.toolsReady(shutdownSignal).catch(() => {});
    const tools = agent.tools.map(({ name }) => name);
    printJson({
      type: 'system',
      subtype: 'init',
      session_id,
      cwd: agent.workspace,
      model,
      permissionMode: mode,
      tools,
    });
  }

  const outcome = new Outcome();
  let sandboxCheck: Promise<void> | undefined;
  for await (const event of agent.send(prompt, { typed, signal: shutdownSignal })) {
    // The sandbox starts after the first request has been sent, so that it does not delay that request.
    if (event.type !== 'request') sandboxCheck ??= agent.warmUp({ prices: false });
    outcome.add(event);
    warnAbout(event);
    if (format === 'stream-json' && (event.type === 'reply' || event.type === 'results')) {
      printJson({ type: event.message.role, message: event.message, session_id });
    }
  }
  await sandboxCheck;

  const isError = outcome.ending !== 'done';
  if (isError) warn(outcome.text);
  if (format !== 'text') {
    const { usage, costUsd } = await agent.totalUsage();
    printJson({
      type: 'result',
      subtype: ENDINGS[outcome.ending].subtype,
      is_error: isError,
      result: outcome.text,
      session_id,
      num_turns: outcome.replies,
      duration_ms: Math.round(performance.now()),
      usage,
      total_cost_usd: costUsd ?? null,
      permission_denials: outcome.denials,
    });
  } else if (!isError) print(outcome.text);
  return isError ? 1 : 0;
}

function warnAbout(event: AgentEvent): void {
  if (event.type === 'notice') warn(event.text);
  if (event.type === 'retry')
    warn(`${event.reason} Retrying in ${(event.delayMs / 1000).toFixed(1)} s (retry ${event.attempt}).`);
  if (event.type === 'result' && event.denied) warn(textOf(event.result).replaceAll('\n', ' '));
}
