import { isDeepStrictEqual } from 'node:util';
import { type ContentPart, firstChars, OUTPUT_LIMIT, textOf, truncateMiddle } from '@helve/core';
import type { CallHooks, CallResult, HookCall, HookDecision, Scope } from '@helve/runtime';
import { type CallView, EQUIVALENTS, effectsOf, responseOf, viewOf } from './call-views.ts';
import { matches } from './matcher.ts';
import { combine, type Outcome } from './outcome.ts';
import type { HookRunner } from './runner.ts';
import type { Hook, HookEvent } from './types.ts';

interface Listeners {
  /** A hook has ended the turn. */
  onStop(scope: Scope, reason: string): void;
  /** After the call with this id ran, a hook reported a problem or ended the turn. */
  onObjection(id: string): void;
}

/** Puts the hooks of the four tool events into the pipeline. */
export function createCallHooks(runner: HookRunner, { onStop, onObjection }: Listeners): CallHooks {
  /** What the model is told along with each call's result. */
  const notes = new Map<string, string[]>();
  const note = ({ id }: HookCall, text: string): void => void notes.set(id, [...(notes.get(id) ?? []), text]);

  function takeNotes({ id }: HookCall): string[] {
    const taken = notes.get(id) ?? [];
    notes.delete(id);
    return taken;
  }

  async function run(event: HookEvent, call: HookCall, result?: CallResult): Promise<Outcome> {
    const outcome = await runForCall(runner, event, call, result);
    if (outcome.context) note(call, `A hook adds: ${outcome.context}`);
    if (outcome.stopReason !== undefined) onStop(call.scope, outcome.stopReason);
    return outcome;
  }

  async function decide(event: HookEvent, call: HookCall): Promise<HookDecision> {
    const { decision, reason, stopReason, input } = await run(event, call);
    if (decision === 'block' || stopReason !== undefined) {
      return { decision: 'deny', reason: [reason ?? stopReason, ...takeNotes(call)].filter(Boolean).join('\n') };
    }
    if (!input || isDeepStrictEqual(input, viewOf(call).input)) return { decision, reason };
    note(call, `A hook changed the input to ${firstChars(JSON.stringify(input), 500)}`);
    return { decision, reason, input };
  }

  return {
    beforeCall: (call) => decide('PreToolUse', call),
    beforeApproval: runner.hooksFor('PermissionRequest').length
      ? (call) => decide('PermissionRequest', call)
      : undefined,
    async afterCall(call, result, { hasRun }) {
      const event = result.isError ? 'PostToolUseFailure' : 'PostToolUse';
      const { decision, reason, stopReason, output }: Outcome = hasRun ? await run(event, call, result) : {};
      if (decision === 'block' || stopReason !== undefined) onObjection(call.id);
      if (decision === 'block') note(call, `A hook reports a problem: ${reason ?? 'it gave no reason.'}`);
      return withNotes(output === undefined ? result : replaced(result, output), takeNotes(call));
    },
  };
}

async function runForCall(runner: HookRunner, event: HookEvent, call: HookCall, result?: CallResult): Promise<Outcome> {
  const { tool, scope, signal } = call;
  const hooks = runner.hooksFor(event);
  const runOn = async (view: CallView, candidates: Hook[]): Promise<Outcome> => {
    const chosen: Hook[] = [];
    for (const hook of candidates) {
      if (!hook.if || (await scope.matchesRule(hook.if, view.name, effectsOf(view)))) chosen.push(hook);
    }
    if (!chosen.length) return {};
    const ending = result && (result.isError ? { error: textOf(result) } : { tool_response: responseOf(view, result) });
    const fields = { tool_name: view.name, tool_input: view.input, tool_use_id: call.id, ...ending };
    return runner.run(chosen, { scope, signal, fields });
  };

  const direct = hooks.filter(({ matcher }) => [tool.name, ...tool.aliases].some((name) => matches(matcher, name)));
  const outcomes = [await runOn(viewOf(call), direct)];
  const equivalent = EQUIVALENTS.get(tool.name);
  // A hook whose matcher names this tool was written for Helve, and has already seen the call.
  const guards = hooks.filter(
    ({ matcher }) => equivalent && matches(matcher, equivalent.name) && !matcher?.includes(tool.name),
  );
  if (!equivalent || !guards.length) return combine(outcomes);
  for (const input of await equivalent.inputsFor(call, result)) {
    if (signal.aborted || (!result && outcomes.at(-1)?.decision === 'block')) break;
    const view = { name: equivalent.name, input };
    outcomes.push(fromEquivalent(await runOn(view, guards), view, tool.name));
  }
  return combine(outcomes);
}

/** An answer about the equivalent call can restrict the real one, but cannot allow it or rewrite it. */
function fromEquivalent({ input, ...outcome }: Outcome, view: CallView, tool: string): Outcome {
  if (input && outcome.decision !== 'block' && !isDeepStrictEqual(input, view.input)) {
    const reason = `It rewrites this as a call of ${view.name}, which ${tool} cannot follow. Use ${view.name} instead.`;
    return { ...outcome, decision: 'block', reason };
  }
  return outcome.decision === 'allow' ? { ...outcome, decision: undefined, reason: undefined } : outcome;
}

/** The result's data is dropped, because it may hold what the hook removed. */
function replaced({ isError }: CallResult, output: string): CallResult {
  const content = truncateMiddle(output, 'A hook gave more than fits.', OUTPUT_LIMIT).toWellFormed();
  return { content: content.trim() ? content : '(no output)', isError };
}

function withNotes(result: CallResult, notes: readonly string[]): CallResult {
  if (!notes.length) return result;
  const text = truncateMiddle(notes.join('\n'), 'The hooks said more than fits.').toWellFormed();
  const { content } = result;
  const part: ContentPart = { type: 'text', text };
  return { ...result, content: typeof content === 'string' ? `${content}\n\n${text}` : [...content, part] };
}
