// The policy on commands. It is loaded with the first one, so that a run without any never loads the parser.
import type { CommandEffect, Confinement } from '@helve/core/guard';
import { judgeGrant } from '../call.ts';
import type { CallScope } from '../scope.ts';
import { analyseArgv } from '../shell/analyse.ts';
import { conclude, type Finding } from '../verdict.ts';
import { confineLine, confinement } from './confine.ts';
import { type Line, quoted, readLine } from './line.ts';
import { prohibitionOf } from './restrictions.ts';
import { reviewLine } from './review.ts';

const MOST_REMEMBERED = 32;

export class Commands {
  /** A line is placed as it was judged: were the repository to change meanwhile, it must not leave unasked. */
  readonly #judged = new Map<string, { line: Line; leavesSandbox: boolean }>();

  async judge(effect: CommandEffect, scope: CallScope): Promise<Finding[]> {
    if (effect.kind === 'exec') return judgeArgv(effect.argv, effect.unsandboxed === true, scope);
    const { line, leavesSandbox, sections } = await reviewLine(effect.command, effect.unsandboxed === true, scope);
    const key = keyOf(effect, scope);
    this.#judged.delete(key);
    this.#judged.set(key, { line, leavesSandbox });
    for (const old of [...this.#judged.keys()].slice(0, -MOST_REMEMBERED)) this.#judged.delete(old);
    return sections.flatMap(({ findings }) => findings);
  }

  confine(effect: CommandEffect, scope: CallScope): Confinement {
    if (!scope.hasSandbox || effect.unsandboxed) return { sandboxed: false };
    if (effect.kind === 'exec') return confinement(true, [], scope);
    const judged = this.#judged.get(keyOf(effect, scope));
    return judged?.leavesSandbox
      ? { sandboxed: false }
      : confineLine(judged?.line ?? readLine(effect.command, scope), scope);
  }

  /** `onTool` are the findings on the tool that would run it. */
  async explain(command: string, onTool: Finding[], scope: CallScope): Promise<string> {
    const { line, leavesSandbox, sections } = await reviewLine(command, false, scope);
    const all = [{ subject: scope.tool, findings: onTool }, ...sections].filter(({ findings }) => findings.length > 0);
    const { decision, suggestions } = conclude(
      all.flatMap(({ findings }) => findings),
      scope.mode,
    );
    const rows = all.flatMap(({ subject, findings }) => {
      const verdict = conclude(findings, scope.mode);
      return [`  ${verdict.decision.padEnd(5)}  ${subject}`, ...verdict.reasons.map((reason) => `         ${reason}`)];
    });
    const placement = scope.hasSandbox && !leavesSandbox ? confineLine(line, scope) : undefined;
    const inside =
      placement?.sandboxed && !placement.writable ? 'in the sandbox, with a read-only workspace' : 'in the sandbox';
    return [
      `Verdict: ${decision} (mode ${scope.mode})`,
      ...rows,
      ...(decision === 'deny' ? [] : [`It would run ${placement ? inside : 'without a sandbox'}.`]),
      ...suggestions.map(
        ({ list, rule }) => `To allow it, add ${rule} to ${list === 'allow' ? 'permissions' : 'sandbox'}.${list}.`,
      ),
    ].join('\n');
  }
}

const keyOf = ({ command, unsandboxed }: Extract<CommandEffect, { kind: 'shell' }>, { cwd }: CallScope): string =>
  `${unsandboxed === true}\0${cwd}\0${command}`;

/** A program that a tool chose is covered by that tool's approval. */
function judgeArgv(argv: readonly string[], isUnsandboxed: boolean, scope: CallScope): Finding[] {
  const findings = analyseArgv(argv, scope).flatMap(
    (step) => (step.kind === 'command' && prohibitionOf(step, scope)) || [],
  );
  if (!isUnsandboxed || !scope.hasSandbox) return findings;
  const reason = `${quoted(argv.join(' '))} would run outside the sandbox.`;
  const unattended = `${reason} The sandbox holds in bypassPermissions, unless the rule ${scope.tool}(unsandboxed) allows this.`;
  return [...findings, { ...judgeGrant('unsandboxed', reason, scope), unattended }];
}
