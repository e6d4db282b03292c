import { firstChars, messageOf } from '@helve/core';
import type { Scope } from '@helve/runtime';
import type { Notices } from '../notices.ts';
import { matches } from './matcher.ts';
import { combine, type Outcome, outcomeOf } from './outcome.ts';
import { type Hook, type HookEvent, isGuardEvent } from './types.ts';

const TIMEOUT_SECONDS: Partial<Record<HookEvent, number>> = { UserPromptSubmit: 30, SessionEnd: 1.5 };
const DEFAULT_TIMEOUT_SECONDS = 600;
/** A timer of over 24 days would fire at once. */
const MAX_TIMEOUT_SECONDS = 86_400;
const SLOW_MS = 5000;
const MAX_OUTPUT_BYTES = 2 ** 20;
const SANDBOX_ERROR = /read-only file system|not permitted|permission denied|proxy|resolve host/i;

/** One occurrence of an event. */
export interface Occasion {
  scope: Scope;
  signal?: AbortSignal;
  /** The fields of the hook's input that are particular to the event. */
  fields: Record<string, unknown>;
}

/** Runs hooks' commands, and tells the user about any that is slow or fails. */
export class HookRunner {
  /** Without a conversation, as in `helve tool`, the id stands for this run of the program. */
  conversation: { id: string; file?: string } = { id: crypto.randomUUID() };
  readonly #hooks: readonly Hook[];
  readonly #workspace: string;
  readonly #notices: Notices;

  constructor(hooks: readonly Hook[], workspace: string, notices: Notices) {
    this.#hooks = hooks;
    this.#workspace = workspace;
    this.#notices = notices;
  }

  hooksFor(event: HookEvent): Hook[] {
    return this.#hooks.filter((hook) => hook.event === event);
  }

  /** For an event that is not about a call. One that has no `subject` ignores matchers. */
  emit(event: HookEvent, subject: string | undefined, occasion: Occasion): Promise<Outcome> {
    const applies = (hook: Hook): boolean => subject === undefined || matches(hook.matcher, subject);
    return this.run(this.hooksFor(event).filter(applies), occasion);
  }

  /** Runs the hooks at the same time, and identical ones once. It never rejects. */
  async run(hooks: readonly Hook[], occasion: Occasion): Promise<Outcome> {
    const distinct = new Map(hooks.toReversed().map((hook) => [identityOf(hook), hook]));
    const outcomes = [...distinct.values()].toReversed().flatMap((hook) => {
      if (!isBackground(hook)) return this.#runAndReport(hook, occasion);
      void this.#runAndReport(hook, { ...occasion, signal: undefined });
      return [];
    });
    return combine(await Promise.all(outcomes));
  }

  async #runAndReport(hook: Hook, occasion: Occasion): Promise<Outcome> {
    const name = `The ${hook.event} hook \`${firstChars(hook.command.replace(/\s+/g, ' '), 80)}\``;
    const seconds = Math.min(
      hook.timeout ?? TIMEOUT_SECONDS[hook.event] ?? DEFAULT_TIMEOUT_SECONDS,
      MAX_TIMEOUT_SECONDS,
    );
    const reportDelay = (): void => this.#notices.add(`${name} is still running. Its time limit is ${seconds} s.`);
    const timer = isBackground(hook) ? undefined : setTimeout(reportDelay, SLOW_MS);
    const outcome = await this.#execute(hook, occasion, seconds).finally(() => clearTimeout(timer));
    if (occasion.signal?.aborted) return {};
    if (outcome.message) this.#notices.repeat(outcome.message);
    if (!outcome.failure) return outcome;

    const failure = `${name} ${outcome.failure}`;
    const mayNeedAccess = hook.isFromProject && SANDBOX_ERROR.test(failure);
    const remedy = "A project's hook runs in the sandbox, unless its command is in sandbox.excludedCommands.";
    const notice = mayNeedAccess ? `${failure}\n${remedy}` : failure;
    // Each failure of a guard leaves one more call or prompt unchecked.
    if (isGuardEvent(hook.event)) this.#notices.repeat(notice);
    else this.#notices.add(notice);
    return hook.onFailure === 'block' ? { decision: 'block', reason: failure } : outcome;
  }

  async #execute(hook: Hook, { scope, signal, fields }: Occasion, seconds: number): Promise<Outcome> {
    const input = {
      session_id: this.conversation.id,
      transcript_path: this.conversation.file ?? '',
      cwd: scope.cwd,
      hook_event_name: hook.event,
      permission_mode: scope.mode,
      agent_id: scope.agent?.id,
      agent_type: scope.agent?.type,
      ...fields,
    };
    const cwd = hook.folder ?? this.#workspace;
    // With `args` there is no shell to expand the variable.
    const expand = (word: string): string => word.replace(/\$\{CLAUDE_PROJECT_DIR\}/g, () => cwd);
    try {
      const output = await scope.runHookProgram({
        command: hook.args ? expand(hook.command) : hook.command,
        args: hook.args?.map(expand),
        input: `${JSON.stringify(input)}\n`,
        env: { ...hook.env, CLAUDE_PROJECT_DIR: cwd },
        cwd,
        sandboxed: hook.isFromProject,
        inBackground: isBackground(hook),
        timeoutMs: seconds * 1000,
        maxBytes: MAX_OUTPUT_BYTES,
        signal,
      });
      // Only closing the agent stops a hook in the background.
      return output.ending.kind === 'abort' ? {} : outcomeOf(hook.event, output);
    } catch (error) {
      return { failure: `failed: ${messageOf(error).replace(' Ask it for less.', '')}` };
    }
  }
}

/** A copy that runs in the background, or that may fail, must not stand in for one that decides. */
const identityOf = ({ command, args, folder, async = false, onFailure = 'continue' }: Hook): string =>
  JSON.stringify([command, args, folder, async, onFailure]);

const isBackground = (hook: Hook): boolean => hook.async === true || hook.event === 'Notification';
