// Turns a hook's exit code and output into what it asks for, by Claude Code's conventions.
import { type CapturedOutput, type Ending, firstChars } from '@helve/core';
import { decodeText, parseJson } from '@helve/system';
import { z } from 'zod';
import type { HookEvent } from './types.ts';

const LONGEST_TEXT = 10_000;
const PRINTS_CONTEXT: HookEvent[] = ['UserPromptSubmit', 'SessionStart'];
/** Finds a refusal in output that cannot be used, so that a guard's mistake does not pass unnoticed. */
const REFUSAL = /"(decision|permissionDecision|behavior)"\s*:\s*"(block|deny)"/;

export interface Outcome {
  /** What `block` stops depends on the event: a call, a prompt, a compaction, or the end of a turn. */
  decision?: 'block' | 'ask' | 'allow';
  reason?: string;
  /** Text for the model. */
  context?: string;
  /** Text for the user. */
  message?: string;
  /** Set if the turn must end. */
  stopReason?: string;
  input?: Record<string, unknown>;
  /** What the model gets in place of the tool's result. */
  output?: string;
  /** How the hook failed, as the rest of a sentence about it. */
  failure?: string;
}

const bounded = (text: string): string =>
  text.length > LONGEST_TEXT ? `${firstChars(text, LONGEST_TEXT)}\n[The rest is left out.]` : text;

const text = z.string().transform(bounded).optional();
const input = z.record(z.string(), z.unknown()).optional();
const outputSchema = z.object({
  continue: z.boolean().optional(),
  stopReason: text,
  systemMessage: text,
  decision: z.enum(['block', 'approve']).optional(),
  reason: text,
  hookSpecificOutput: z
    .object({
      additionalContext: text,
      permissionDecision: z.enum(['deny', 'defer', 'ask', 'allow']).optional(),
      permissionDecisionReason: text,
      updatedInput: input,
      updatedToolOutput: z.unknown().optional(),
      updatedMCPToolOutput: z.unknown().optional(),
      decision: z.object({ behavior: z.enum(['allow', 'deny']), updatedInput: input, message: text }).optional(),
    })
    .optional(),
});

/** Helve cannot set a call aside for later, so `defer` asks the user. */
const DECISIONS = {
  deny: 'block',
  block: 'block',
  defer: 'ask',
  ask: 'ask',
  allow: 'allow',
  approve: 'allow',
} as const;

export function outcomeOf(event: HookEvent, { ending, stdout, stderr }: CapturedOutput): Outcome {
  const [printed, errors] = [decodeText(Buffer.from(stdout)).trim(), bounded(stderr.trim())];
  const code = ending.kind === 'exit' ? ending.code : undefined;
  const isJson = code !== undefined && printed.startsWith('{');
  const outcome = isJson ? fromJson(printed) : {};
  if (code === 2 && event !== 'PermissionRequest') {
    const reason = (outcome.decision === 'block' && outcome.reason) || errors;
    return { ...outcome, failure: undefined, decision: 'block', reason };
  }
  if (code !== 0) return { ...outcome, failure: [describeEnding(ending), errors].filter(Boolean).join(': ') };
  if (isJson) return outcome;
  if (PRINTS_CONTEXT.includes(event)) return { context: bounded(printed) };
  return REFUSAL.test(printed) ? { failure: 'printed other text before its JSON answer, so that has no effect' } : {};
}

function describeEnding(ending: Ending): string {
  if (ending.kind === 'exit') return `exited with ${ending.code}`;
  return ending.kind === 'signal' ? `was ended by ${ending.signal}` : 'was stopped at its time limit';
}

function fromJson(printed: string): Outcome {
  const json = parseJson(printed);
  if (json === undefined) return { failure: 'printed text that starts with { but is not JSON' };
  // Scripts often print null for a field that they do not mean to set.
  const parsed = outputSchema.safeParse(withoutNulls(json));
  if (!parsed.success) {
    const problems = parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
    const failure = `printed JSON that cannot be used (${problems.join('; ')})`;
    // A mistake in another field must not cancel a refusal.
    return REFUSAL.test(printed) ? { failure, decision: 'block', reason: `It ${failure}.` } : { failure };
  }
  const { hookSpecificOutput: specific = {}, ...general } = parsed.data;
  const decision = specific.decision?.behavior ?? specific.permissionDecision ?? general.decision;
  const output = specific.updatedToolOutput ?? specific.updatedMCPToolOutput;
  const isMisplaced = !decision && 'permissionDecision' in Object(json);
  return {
    failure: isMisplaced ? 'printed permissionDecision outside hookSpecificOutput, where it has no effect' : undefined,
    decision: decision && DECISIONS[decision],
    reason: specific.decision?.message ?? specific.permissionDecisionReason ?? general.reason,
    context: specific.additionalContext,
    message: general.systemMessage,
    stopReason: general.continue === false ? (general.stopReason ?? '') : undefined,
    input: specific.decision?.updatedInput ?? specific.updatedInput,
    output: output === undefined ? undefined : outputText(output),
  };
}

function withoutNulls(json: unknown): object {
  const entries = Object.entries(Object(json)).filter(([, value]) => value !== null);
  return Object.fromEntries(
    entries.map(([name, value]) => [name, name === 'hookSpecificOutput' ? withoutNulls(value) : value]),
  );
}

/** A replacement is text, or has the shape of the `tool_response` that the hook was given. */
function outputText(output: unknown): string {
  if (typeof output === 'string') return output;
  const { stdout, stderr, content } = Object(output);
  if (typeof stdout === 'string') return [stdout, stderr].filter(Boolean).join('\n');
  return typeof content === 'string' ? content : JSON.stringify(output);
}

/** The strongest decision wins, with the reasons of the hooks that made it. Of two replacements, the later wins. */
export function combine(outcomes: readonly Outcome[]): Outcome {
  const joined = (texts: (string | undefined)[]): string | undefined => texts.filter(Boolean).join('\n') || undefined;
  const last = <Field extends keyof Outcome>(field: Field): Outcome[Field] =>
    outcomes.findLast((outcome) => outcome[field] !== undefined)?.[field];
  const decision = (['block', 'ask', 'allow'] as const).find((each) => outcomes.some((o) => o.decision === each));
  return {
    decision,
    reason: joined([...new Set(outcomes.map((outcome) => (outcome.decision === decision ? outcome.reason : '')))]),
    context: joined(outcomes.map(({ context }) => context)),
    stopReason: last('stopReason'),
    input: last('input'),
    output: last('output'),
  };
}
