// Lets the program that owns the runtime decide about each call, and change its input or its result.

import { messageOf } from '@helve/core';
import { stopIfAborted, unlessAborted } from './abort.ts';
import { Denial } from './approval.ts';
import { effectsOf, needsApproval } from './authorization.ts';
import type { Call } from './call.ts';
import { parseInput } from './input.ts';
import { failure } from './output.ts';
import type { CallHooks, CallResult, HookCall, HookDecision, Scope } from './types.ts';

export async function runWithHooks(
  original: Call,
  hooks: CallHooks,
  scope: Scope,
  run: (call: Call) => Promise<CallResult>,
): Promise<CallResult> {
  let call = original;
  const { id, tool, signal } = call;
  const describe = (): HookCall => ({ id, tool, input: call.input, scope, signal, effects: () => effectsOf(call) });
  const consult = async (hook: CallHooks['beforeCall']): Promise<void> => {
    try {
      call = withDecision(call, (await unlessAborted(Promise.resolve(hook?.call(hooks, describe())), signal)) ?? {});
    } catch (error) {
      stopIfAborted(signal);
      throw error instanceof Denial ? error : new Denial(`Denied, because a hook failed: ${messageOf(error)}`);
    }
  };

  if (!signal.aborted) await consult(hooks.beforeCall);
  if (hooks.beforeApproval && (await needsApproval(call))) await consult(hooks.beforeApproval);
  let hasRun = false;
  const onStart = (): void => {
    hasRun = true;
    original.onStart?.();
  };
  const result = await run({ ...call, onStart }).catch((error) => {
    if (signal.aborted) throw error;
    return failure(error, tool.name);
  });
  if (signal.aborted) return result;
  try {
    return (await hooks.afterCall?.(describe(), result, { hasRun })) ?? result;
  } catch (error) {
    // The hook may have been there to remove something from the result, so the result is not passed on.
    const lead = hasRun ? `${tool.name} ran, but a hook then failed` : 'A hook failed';
    return { content: `${lead}: ${messageOf(error)}`, isError: true };
  }
}

function withDecision(call: Call, { decision, reason, input }: HookDecision): Call {
  if (decision === 'deny') throw new Denial(['Denied by a hook.', reason].filter(Boolean).join('\n'));
  return {
    ...call,
    ...(input !== undefined && withInput(call, input)),
    ...(decision === 'allow' && { isAllowedByHook: true }),
    ...(decision === 'ask' && { hookQuestion: reason || 'A hook asks before this call runs.' }),
  };
}

/** The user did not type the new input, so their approval shrinks to that of an allow rule for the tool. */
const withInput = ({ tool, approved, isAllowedByHook }: Call, input: unknown): Partial<Call> => ({
  input: parseInput(tool, input),
  approved: false,
  isAllowedByHook: isAllowedByHook || approved,
});
