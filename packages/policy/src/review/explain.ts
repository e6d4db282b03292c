// Builds the text that `helve explain` prints.

import type { PolicyCallContext } from '../context.ts';
import { type CheckResult, combineResults } from '../verdict.ts';
import { confineLine } from './confine.ts';
import { reviewLine } from './review-line.ts';

/** `toolResults` are the results of checking the tool that would run the command. */
export async function explainCommand(
  command: string,
  toolResults: CheckResult[],
  context: PolicyCallContext,
): Promise<string> {
  const { line, runsUnsandboxed, sections } = await reviewLine(command, false, context);
  const all = [{ subject: context.tool, results: toolResults }, ...sections].filter(
    ({ results }) => results.length > 0,
  );
  const { decision, suggestions } = combineResults(
    all.flatMap(({ results }) => results),
    context.mode,
  );
  const rows = all.flatMap(({ subject, results }) => {
    const verdict = combineResults(results, context.mode);
    return [`  ${verdict.decision.padEnd(5)}  ${subject}`, ...verdict.reasons.map((reason) => `         ${reason}`)];
  });
  const confinement = context.hasSandbox && !runsUnsandboxed ? confineLine(line, context) : undefined;
  const inside =
    confinement?.sandboxed && !confinement.writable ? 'in the sandbox, with a read-only workspace' : 'in the sandbox';
  return [
    `Verdict: ${decision} (mode ${context.mode})`,
    ...rows,
    ...(decision === 'deny' ? [] : [`It would run ${confinement ? inside : 'without a sandbox'}.`]),
    ...suggestions.map(
      ({ list, rule }) => `To allow it, add ${rule} to ${list === 'allow' ? 'permissions' : 'sandbox'}.${list}.`,
    ),
  ].join('\n');
}
