// All four layers, for one line of shell text.
import { findDangers } from '../danger/dangers.ts';
import type { CallScope } from '../scope.ts';
import type { Redirection } from '../shell/types.ts';
import { allow, ask, deny, type Finding } from '../verdict.ts';
import { type Cover, judgeOperand, judgeRedirectedWrite, locateUse } from './access.ts';
import { judgeLeaving } from './leaving.ts';
import { type Line, type Part, quoted, readLine, showCommand, useOf } from './line.ts';
import { allowingRule } from './matching.ts';
import { restrictionOf, restrictionsOfLine } from './restrictions.ts';
import { patternFor } from './suggest.ts';

/** The findings on one part of a line, under a name for it. */
interface Section {
  subject: string;
  findings: Finding[];
}

export interface Review {
  line: Line;
  leavesSandbox: boolean;
  sections: Section[];
}

export async function reviewLine(text: string, isUnsandboxed: boolean, call: CallScope): Promise<Review> {
  const line = readLine(text, call);
  const leaving = await judgeLeaving(line, isUnsandboxed, call);
  const scope = leaving ? { ...call, hasSandbox: false } : call;
  const cover: Cover = { any: coverOfAnyCommand(scope) };
  const sections = [{ subject: 'the line', findings: [...restrictionsOfLine(line, scope), ...(leaving ?? [])] }];
  const exactRules = scope.rules.commands.allow.filter(({ isExact }) => isExact);
  const suspects = line.parts.filter((part) => !part.isReadOnly || part.role === 'plumbing');
  const dangers = await findDangers(suspects, scope);

  for (const part of line.parts) {
    const danger = dangers.get(part);
    const findings = [
      ...(danger && !allowingRule(part, exactRules) ? [ask(danger)] : []),
      ...[restrictionOf(part, scope) ?? []].flat(),
      ...(part.role === 'plumbing' ? [] : await judgePart(part, cover, leaving !== undefined, scope)),
    ];
    if (findings.length > 0) sections.push({ subject: showCommand(part), findings });
  }
  for (const redirection of line.redirections) sections.push(await reviewRedirection(redirection, cover, scope));
  for (const { what } of line.unknowns)
    sections.push({ subject: 'unknown', findings: [judgeUnknown(what, cover, scope)] });
  return { line, leavesSandbox: leaving !== undefined, sections };
}

function coverOfAnyCommand({ rules, mode, hasSandbox }: CallScope): string | undefined {
  if (mode === 'plan') return undefined;
  const rule = rules.forTool('allow', 'Bash');
  if (rule) return `The rule ${rule} allows any command.`;
  return mode === 'auto' && hasSandbox ? 'The mode auto allows a command that stays in the sandbox.' : undefined;
}

async function judgePart(part: Part, { any }: Cover, isLeaving: boolean, scope: CallScope): Promise<Finding[]> {
  const { allow: allowed, excludedCommands } = scope.rules.commands;
  const rule = allowingRule(part, allowed) ?? allowingRule(part, excludedCommands);
  const cover = { any, named: rule && `The rule ${rule.text} allows ${showCommand(part)}.` };
  const findings = part.role === 'program' ? judgeProgram(part, cover, isLeaving, scope) : [];
  for (const { target, ...use } of part.paths.flatMap((each) => locateUse(each, scope))) {
    if (target) {
      const obstacles = await judgeOperand(use, target, cover, scope);
      findings.push(...obstacles.filter(({ decision }) => decision !== 'allow'));
    } else if (use.how === 'read' || (part.isReadOnly && !cover.named)) {
      findings.push(judgeUnknown(`a computed path in ${showCommand(part)}`, cover, scope));
    }
  }
  return findings;
}

function judgeProgram(part: Part, { named, any }: Cover, isLeaving: boolean, scope: CallScope): Finding[] {
  const shown = showCommand(part);
  if (part.isReadOnly) return [allow(`${shown} only reads.`)];
  if (scope.mode === 'plan')
    return [deny(`Plan mode is read-only, and ${shown} is not known to be. Present the plan first.`)];
  const cover = named ?? any;
  if (cover) return [allow(cover)];
  // The approval to leave the sandbox is an approval of the command.
  if (isLeaving) return [];
  const pattern = patternFor(part);
  const note = scope.mode === 'auto' ? ', and there is no sandbox to hold it' : '';
  return [ask(`${shown} is not known to be read-only${note}.`, pattern && `Bash(${pattern})`)];
}

async function reviewRedirection(redirection: Redirection, cover: Cover, scope: CallScope): Promise<Section> {
  const subject = quoted(`${redirection.access === 'read' ? '<' : '>'} ${redirection.path.text}`);
  const findings: Finding[] = [];
  for (const { target, ...use } of locateUse(useOf(redirection), scope)) {
    if (!target) findings.push(judgeUnknown(`the computed path in ${subject}`, cover, scope));
    else if (use.how === 'write') findings.push(judgeRedirectedWrite(target, cover, scope));
    else findings.push(...(await judgeOperand(use, target, cover, scope)));
  }
  return { subject, findings };
}

function judgeUnknown(what: string, { any }: Cover, { mode }: CallScope): Finding {
  if (any) return allow(any);
  const reason = `The line has ${what}, so it is not known to be read-only and no pattern can cover it.`;
  return mode === 'plan' ? deny(`Plan mode is read-only. ${reason}`) : ask(reason);
}
