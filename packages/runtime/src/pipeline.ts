import {
  type Effect,
  isToolError,
  type Preview,
  type ToolContext,
  ToolError,
  type ToolResult,
  type Validation,
} from '@helve/core';
import type { CallInfo, Verdict } from '@helve/policy';
import { interrupted, stopIfAborted, unlessAborted } from './abort.ts';
import { canAsk, Denial, denial, nobodyToAsk, obtainApproval } from './approval.ts';
import type { Call, RunningCall, ScopeState, Services } from './call.ts';
import { CallQueue } from './call-queue.ts';
import { createContext } from './context.ts';
import { CallGuard } from './guard.ts';
import { runWithHooks } from './hooks.ts';
import { findTool, parseInput } from './input.ts';
import { failure, finishResult } from './output.ts';
import { Recorder } from './recorder.ts';
import type { CallResult, RunOptions, Scope, ToolCall } from './types.ts';

/** How long an aborted tool has to end its processes, clean up and report what it did. */
const ABORT_GRACE_MS = { changing: 5000, readOnly: 200 };

/** The one path from a call to its result. Anything that is thrown becomes an error result. */
export async function runCall(
  request: ToolCall,
  options: RunOptions,
  scope: ScopeState,
  services: Services,
  publicScope: Scope,
): Promise<CallResult> {
  const { signal = new AbortController().signal, approve, answer, ...callbacks } = options;
  try {
    const tool = findTool(scope.registry, request.name);
    const input = parseInput(tool, request.input);
    const user = { approve: approve ?? services.options.approve, answer: answer ?? services.options.answer };
    const current = services.currentCall.getStore();
    const parent = current?.hasEnded() ? undefined : current;
    const call: Call = {
      ...callbacks,
      scope,
      parent,
      id: request.id ?? crypto.randomUUID(),
      tool,
      input,
      signal,
      user,
      services,
    };
    // A nested call would deadlock if it were queued behind the call that is waiting for it.
    const queue = parent?.scope === scope ? parent.nestedCalls : scope.calls;
    const { hooks } = services.options;
    const steps = { effectsOf, needsApproval, run: guardAndRun };
    const task = (): Promise<CallResult> => (hooks ? runWithHooks(call, hooks, publicScope, steps) : guardAndRun(call));
    return await queue.enqueue(task, { isConcurrent: tool.isConcurrencySafe(input) });
  } catch (error) {
    return failure(signal.aborted && !isToolError(error) ? interrupted() : error, request.name);
  }
}

async function guardAndRun(call: Call): Promise<ToolResult> {
  const { tool, signal } = call;
  if (signal.aborted) throw new ToolError('The call was interrupted before it started.');
  const info = await callInfoOf(call);
  const recorder = new Recorder(call);
  const guard = new CallGuard(call, info, recorder);
  let outcome: ToolResult;
  try {
    const context = await unlessAborted(authorizeCall(call, guard, info, recorder), signal);
    stopIfAborted(signal);
    guard.phase = 'running';
    call.onStart?.();
    // A tool that declares no effects may change anything without going through its guard.
    if (!tool.effects && !info.isReadOnly) await recorder.beforeCommand();
    const grace = info.isReadOnly ? ABORT_GRACE_MS.readOnly : ABORT_GRACE_MS.changing;
    const running: RunningCall = {
      scope: call.scope,
      nestedCalls: new CallQueue(),
      hasEnded: () => guard.phase === 'ended',
      lockOwner: () => recorder.lockOwner,
    };
    const result = call.services.currentCall.run(running, () => run(call, context, guard));
    outcome = await unlessAborted(result, signal, grace);
  } finally {
    guard.phase = 'ended';
    await recorder.finish();
  }
  return recorder.withNotes(outcome);
}

/** The effects are declared again when the call runs, because a hook may have changed the files in between. */
async function effectsOf(call: Call): Promise<Effect[]> {
  const recorder = new Recorder(call);
  const guard = new CallGuard(call, await callInfoOf(call), recorder);
  return declaredEffects(call, guard, createContext(call, guard, recorder));
}

async function declaredEffects({ tool, input }: Call, guard: CallGuard, context: ToolContext): Promise<Effect[]> {
  return ((await tool.effects?.(input, context)) ?? []).map((effect) => guard.mapSandboxTmp(effect));
}

async function needsApproval(call: Call): Promise<boolean> {
  if (call.approved) return false;
  return (await call.services.policy.judge(await effectsOf(call), await callInfoOf(call))).decision === 'ask';
}

async function callInfoOf({
  tool,
  input,
  scope,
  user,
  isAllowedByHook,
  hookQuestion,
  services: { host },
}: Call): Promise<CallInfo> {
  return {
    tool: tool.name,
    isReadOnly: tool.isReadOnly(input),
    requiresPermission: tool.requiresPermission,
    // The user can change the mode while a call waits.
    get mode() {
      return scope.mode;
    },
    isAllowedByHook,
    hookQuestion,
    cwd: scope.host.cwd,
    hasSandbox: (await host.sandboxStatus()).kind === 'on',
    isUnattended: !user.approve,
  };
}

/** Judges, validates and asks. Returns the context to run in, or throws. */
async function authorizeCall(call: Call, guard: CallGuard, info: CallInfo, recorder: Recorder): Promise<ToolContext> {
  const { tool, input } = call;
  const context = createContext(call, guard, recorder);
  const declared = await declaredEffects(call, guard, context);
  const effects = declared.map((effect) => guard.resolve(effect));
  // The policy sees the paths as written too: a link called `.env` is a secret whatever its target is.
  const verdict = await call.services.policy.judge(declared, info);
  if (verdict.decision === 'deny') throw denial('Denied.', verdict);
  const mustAsk = verdict.decision === 'ask' && !call.approved;
  if (mustAsk && verdict.asksAboutRead && !canAsk(call)) throw nobodyToAsk(verdict);
  guard.markAuthorized(effects);

  const validation = await validate(call, context);
  if (!validation.ok && !(validation.overridable && canAsk(call))) {
    // The refusal may quote a file that the user has not yet let the model see.
    if (mustAsk && verdict.asksAboutRead) await obtainApproval(call, { kind: 'call', ...detailsOf(verdict) });
    throw new ToolError(validation.message);
  }
  if (validation.ok && !mustAsk) {
    recorder.isAllowedOnlyByAuto = async () =>
      info.mode === 'auto' &&
      !call.approved &&
      (await call.services.policy.judge(declared, { ...info, mode: 'default' })).decision !== 'allow';
    return context;
  }
  if (!canAsk(call)) throw nobodyToAsk(verdict);

  const preview = await tool.preview?.(input, context);
  const details = validation.ok
    ? { kind: 'call' as const, ...detailsOf(verdict) }
    : {
        kind: 'override' as const,
        reasons: [validation.message, ...(mustAsk ? verdict.reasons : [])],
        suggestions: [],
      };
  await obtainApproval(call, { ...details, preview });
  return confirmUnchanged(call, createContext(call, guard, recorder), { validation, preview });
}

const detailsOf = ({
  reasons,
  suggestions,
  allowedInAuto,
  isDangerous,
}: Verdict): Pick<Verdict, 'reasons' | 'suggestions' | 'allowedInAuto' | 'isDangerous'> => ({
  reasons,
  suggestions,
  allowedInAuto,
  isDangerous,
});

async function validate({ tool, input }: Call, context: ToolContext): Promise<Validation> {
  try {
    return (await tool.validateInput?.(input, context)) ?? { ok: true };
  } catch (error) {
    if (isToolError(error) && !(error instanceof Denial)) return { ok: false, message: error.message };
    throw error;
  }
}

/** The user may have taken minutes to answer, and the call must still do what they were shown. */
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
