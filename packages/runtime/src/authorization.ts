// The steps before a call runs: its effects are judged, its input is validated, and the user is asked.
import { type Effect, isToolError, type Preview, type ToolContext, ToolError, type Validation } from '@helve/core';
import type { CallInfo } from '@helve/policy';
import { canAsk, Denial, denial, nobodyToAsk, obtainApproval } from './approval.ts';
import type { Call } from './call.ts';
import { createContext } from './context.ts';
import { CallGuard } from './guard.ts';
import { Recorder } from './recorder.ts';

/** The effects are declared again when the call runs, because a hook may have changed the files in between. */
export async function effectsOf(call: Call): Promise<Effect[]> {
  const recorder = new Recorder(call);
  const guard = new CallGuard(call, await callInfoOf(call), recorder);
  return declaredEffects(call, guard, createContext(call, guard, recorder));
}

async function declaredEffects({ tool, input }: Call, guard: CallGuard, context: ToolContext): Promise<Effect[]> {
  return ((await tool.effects?.(input, context)) ?? []).map((effect) => guard.mapSandboxTmp(effect));
}

export async function needsApproval(call: Call): Promise<boolean> {
  if (call.approved) return false;
  return (await call.services.policy.judge(await effectsOf(call), await callInfoOf(call))).decision === 'ask';
}

export async function callInfoOf(call: Call): Promise<CallInfo> {
  const { tool, input, scope, user, isAllowedByHook, hookQuestion, services } = call;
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
    hasSandbox: (await services.host.sandboxStatus()).kind === 'on',
    isUnattended: !user.approve,
  };
}

/** Judges, validates and asks. Returns the context to run in, or throws. */
export async function authorizeCall(
  call: Call,
  guard: CallGuard,
  info: CallInfo,
  recorder: Recorder,
): Promise<ToolContext> {
  const { tool, input } = call;
  const context = createContext(call, guard, recorder);
  const declared = await declaredEffects(call, guard, context);
  const effects = declared.map((effect) => guard.resolve(effect));
  // The policy sees the paths as written too: a link called `.env` is a secret whatever its target is.
  const verdict = await call.services.policy.judge(declared, info);
  if (verdict.decision === 'deny') throw denial('Denied.', verdict);
  const { reasons, suggestions, allowedInAuto, isDangerous } = verdict;
  const callDetails = { kind: 'call' as const, reasons, suggestions, allowedInAuto, isDangerous };
  const mustAsk = verdict.decision === 'ask' && !call.approved;
  if (mustAsk && verdict.asksAboutRead && !canAsk(call)) throw nobodyToAsk(verdict);
  guard.markAuthorized(effects);

  const validation = await validate(call, context);
  if (!validation.ok && !(validation.overridable && canAsk(call))) {
    // The refusal may quote a file that the user has not yet let the model see.
    if (mustAsk && verdict.asksAboutRead) await obtainApproval(call, callDetails);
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
    ? callDetails
    : { kind: 'override' as const, reasons: [validation.message, ...(mustAsk ? reasons : [])], suggestions: [] };
  await obtainApproval(call, { ...details, preview });
  return confirmUnchanged(call, createContext(call, guard, recorder), { validation, preview });
}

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
