import { textOf } from '@helve/core';
import type { AgentEvent } from '../../agent/events.ts';
import type { Agent } from '../../agent/types.ts';
import type { OutputFormat } from '../../setup/flags.ts';
import { finishBeforeExit, shutdownSignal } from '../../setup/shutdown.ts';
import { print, printJson, warn } from '../print.ts';
import { Inbox } from './inbox.ts';
import { ENDINGS, Outcome } from './outcome.ts';
import type { InputLine } from './stream-input.ts';

interface HeadlessOptions {
  /** It may be empty if there is `input`. */
  prompt: string;
  /** More messages, for further turns and for steering. */
  input?: AsyncIterable<InputLine>;
  format: OutputFormat;
}

/** Answers requests with nobody to ask. Standard output gets only the answers or the JSON. */
export function runHeadless(agent: Agent, options: HeadlessOptions): Promise<number> {
  return finishBeforeExit(answerAll(agent, options));
}

async function answerAll(agent: Agent, { prompt, input, format }: HeadlessOptions): Promise<number> {
  const { conversationId: session_id } = agent.status();
  const printLine = (line: object | undefined): void => {
    if (line && format === 'stream-json') printJson({ ...line, session_id });
  };
  if (format === 'stream-json') printLine(await initLine(agent));
  agent.onJobEnd((job) => printLine({ type: 'system', subtype: 'job_ended', job }));

  // A script may pass text that others wrote, so the prompt does not count as typed and its mentions are not approved.
  const inbox = new Inbox(agent, { text: prompt }, input);
  let sandboxCheck: Promise<void> | undefined;
  let outcome: Outcome | undefined;
  let hasFailed = false;
  for await (const { text, attachments, signal } of inbox.requests(shutdownSignal)) {
    // The first turn's time includes the start of the program, unless it had to wait for its message.
    outcome = new Outcome(input ? performance.now() : 0);
    for await (const event of agent.send(text, { ...attachments, signal })) {
      // The sandbox starts after the first request has been sent, so that it does not delay that request.
      if (event.type !== 'request') sandboxCheck ??= agent.warmUp({ prices: false });
      inbox.queue.apply(event);
      outcome.add(event);
      warnAbout(event);
      printLine(lineFor(event));
    }
    await sandboxCheck;
    await printOutcome(agent, outcome, format);
    hasFailed ||= outcome.ending !== 'done' && outcome.ending !== 'interrupted';
  }
  for (const text of inbox.queue.withdraw()) warn(`This message was not sent: ${text}`);
  if (!outcome && !shutdownSignal.aborted) warn('The input ended without a message.');
  return hasFailed || inbox.hadProblem || outcome?.ending !== 'done' ? 1 : 0;
}

async function initLine(agent: Agent): Promise<object> {
  await agent.toolsReady(shutdownSignal).catch(() => {});
  const { model, mode } = agent.status();
  const tools = agent.tools.map(({ name }) => name);
  return { type: 'system', subtype: 'init', cwd: agent.workspace, model, permissionMode: mode, tools };
}

/** The line of `stream-json` for this event, if it has one. */
function lineFor(event: AgentEvent, parent_tool_use_id: string | null = null): object | undefined {
  if (event.type === 'subagent') return lineFor(event.event, event.id);
  if (event.type === 'steering') return { ...event, type: 'system', subtype: 'steering' };
  if (event.type !== 'reply' && event.type !== 'results') return undefined;
  return { type: event.message.role, message: event.message, parent_tool_use_id };
}

async function printOutcome(agent: Agent, outcome: Outcome, format: OutputFormat): Promise<void> {
  const isError = outcome.ending !== 'done';
  if (isError) warn(outcome.text);
  if (format !== 'text') {
    const { usage, costUsd } = await agent.totalUsage();
    printJson({
      type: 'result',
      subtype: ENDINGS[outcome.ending].subtype,
      is_error: isError,
      result: outcome.text,
      structured_output: outcome.output,
      session_id: agent.status().conversationId,
      num_turns: outcome.replies,
      duration_ms: Math.round(performance.now() - outcome.startedAt),
      usage,
      total_cost_usd: costUsd ?? null,
      permission_denials: outcome.denials,
    });
  } else if (!isError) print(outcome.text);
}

function warnAbout(event: AgentEvent): void {
  if (event.type === 'subagent') warnAbout(event.event);
  if (event.type === 'notice') warn(event.text);
  if (event.type === 'steering' && event.refusal) warn(event.refusal);
  if (event.type === 'retry')
    warn(`${event.reason} Retrying in ${(event.delayMs / 1000).toFixed(1)} s (retry ${event.attempt}).`);
  if (event.type === 'result' && event.denied) warn(textOf(event.result).replaceAll('\n', ' '));
}
