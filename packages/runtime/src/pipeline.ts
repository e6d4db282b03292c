import { isToolError, type ToolContext, ToolError, type ToolResult } from '@helve/core';
import { interrupted, stopIfAborted, unlessAborted } from './abort.ts';
import { authorizeCall, callInfoOf } from './authorization.ts';
import { type Call, type RunningCall, runningCallOf, type ScopeState, type Services } from './call.ts';
import { CallQueue } from './call-queue.ts';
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
    const parent = runningCallOf(services);
    const id = request.id ?? crypto.randomUUID();
    const call: Call = { ...callbacks, id, tool, input, signal, user, scope, services, parent };
    // A nested call would deadlock if it were queued behind the call that is waiting for it.
    const queue = parent?.scope === scope ? parent.nestedCalls : scope.calls;
    const { hooks } = services.options;
    const task = (): Promise<CallResult> =>
      hooks ? runWithHooks(call, hooks, publicScope, guardAndRun) : guardAndRun(call);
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
