import { isToolError, type Preview, type ToolContext, ToolError, type ToolResult, type Validation } from '@helve/core';
import type { Situation, Verdict } from '@helve/policy';
import { interrupted, stopIfAborted, unlessAborted } from './abort.ts';
import type { Call, Services } from './call.ts';
import { canAsk, Denial, denial, nobodyToAsk, obtainApproval } from './consent.ts';
import { createContext } from './context.ts';
import { CallGuard } from './guard.ts';
import { findTool, parseInput } from './input.ts';
import { failure, finishResult } from './output.ts';
import { Recorder } from './recorder.ts';
import type { CallResult, RunOptions, ToolCall } from './types.ts';

/** How long an aborted tool has to end its processes, clean up and report what it did. */
const ABORT_GRACE_MS = { changing: 5000, readOnly: 200 };

/** The one path from a call to its result. Whatever is thrown becomes that result. */
export async function runCall(request: ToolCall, options: RunOptions, services: Services): Promise<CallResult> {
  const { signal = new AbortController().signal, approve, answer, ...hooks } = options;
  try {
    const tool = findTool(services.registry, request.name);
    const input = parseInput(tool, request.input);
    const user = { approve: approve ?? services.options.approve, answer: answer ?? services.options.answer };
    const call: Call = { ...hooks, id: request.id ?? crypto.randomUUID(), tool, input, signal, user, services };
    return await services.calls.take(tool.isConcurrencySafe(input), () => guardAndRun(call));
  } catch (error) {
    return failure(signal.aborted && !isToolError(error) ? interrupted() : error, request.name);
  }
}

async function guardAndRun(call: Call): Promise<ToolResult> {
  const { tool, signal } = call;
  if (signal.aborted) throw new ToolError('The call was interrupted before it started.');
  const situation = await situationOf(call);
  const recorder = new Recorder(call);
  const guard = new CallGuard(call, situation, recorder);
  try {
    const context = await unlessAborted(clear(call, guard, situation), signal);
    stopIfAborted(signal);
    guard.phase = 'running';
    call.onStart?.();
    // A tool that does not say what it changes may change anything, by ways that no guard sees.
    if (!tool.effects && !situation.isReadOnly) await recorder.beforeCommand();
    const grace = situation.isReadOnly ? ABORT_GRACE_MS.readOnly : ABORT_GRACE_MS.changing;
    return await unlessAborted(run(call, context, guard), signal, grace);
  } finally {
    guard.phase = 'ended';
    await recorder.finish();
  }
}

async function situationOf({ tool, input, services: { host } }: Call): Promise<Situation> {
  return {
    tool: tool.name,
    isReadOnly: tool.isReadOnly(input),
    requiresPermission: tool.requiresPermission,
    cwd: host.cwd,
    hasSandbox: (await host.sandboxStatus()).kind === 'on',
  };
}

/** Judges, validates and asks. Gives the context to run in, or throws. */
async function clear(call: Call, guard: CallGuard, situation: Situation): Promise<ToolContext> {
  const { tool, input } = call;
  const context = createContext(call, guard);
  const declared = ((await tool.effects?.(input, context)) ?? []).map((effect) => guard.asMeant(effect));
  const effects = declared.map((effect) => guard.resolve(effect));
  // The policy sees the paths as written too: a link called `.env` is a secret wherever it leads.
  const verdict = await call.services.policy.judge(declared, situation);
  if (verdict.decision === 'deny') throw denial('Denied.', verdict);
  const mustAsk = verdict.decision === 'ask' && !call.approved;
  if (mustAsk && verdict.guardsContent && !canAsk(call)) throw nobodyToAsk(verdict);
  guard.admit(effects);

  const validation = await validate(call, context);
  if (!validation.ok && !(validation.overridable && canAsk(call))) {
    // The refusal may quote a file that the user has not yet let the model see.
    if (mustAsk && verdict.guardsContent) await obtainApproval(call, { kind: 'call', ...concernOf(verdict) });
    throw new ToolError(validation.message);
  }
  if (validation.ok && !mustAsk) return context;
  if (!canAsk(call)) throw nobodyToAsk(verdict);

  const preview = await tool.preview?.(input, context);
  const concern = validation.ok
    ? { kind: 'call' as const, ...concernOf(verdict) }
    : {
        kind: 'override' as const,
        reasons: [validation.message, ...(mustAsk ? verdict.reasons : [])],
        suggestions: [],
      };
  await obtainApproval(call, { ...concern, preview });
  return confirmUnchanged(call, createContext(call, guard), { validation, preview });
}

const concernOf = ({ reasons, suggestions }: Verdict): Pick<Verdict, 'reasons' | 'suggestions'> => ({
  reasons,
  suggestions,
});

async function validate({ tool, input }: Call, context: ToolContext): Promise<Validation> {
  try {
    return (await tool.validateInput?.(input, context)) ?? { ok: true };
  } catch (error) {
    if (isToolError(error) && !(error instanceof Denial)) return { ok: false, message: error.message };
    throw error;
  }
}

/** The user may have taken minutes. What runs must still be what they saw. */
async function confirmUnchanged(
  call: Call,
  fresh: ToolContext,
  seen: { validation: Validation; preview: Preview | undefined },
): Promise<ToolContext> {
  const validation = await validate(call, fresh);
  const wasOverridden = !validation.ok && !seen.validation.ok && validation.message === seen.validation.message;
  if (!validation.ok && !wasOverridden) throw new ToolError(validation.message);
  const fingerprint = (preview: Preview | undefined): string | undefined => preview?.fingerprint ?? preview?.text;
  if (fingerprint(await call.tool.preview?.(call.input, fresh)) === fingerprint(seen.preview)) return fresh;
  throw new ToolError(
    'What the user approved changed while they were deciding, so nothing was done. Look again, then retry.',
  );
}

async function run({ tool, input, onProgress }: Call, context: ToolContext, guard: CallGuard): Promise<ToolResult> {
  const steps = tool.call(input, context);
  while (guard.phase === 'running') {
    const step = await steps.next();
    if (step.done) return finishResult(step.value, context);
    if (guard.phase === 'running') onProgress?.(typeof step.value === 'string' ? { message: step.value } : step.value);
  }
  await steps.return('');
  throw interrupted();
}
