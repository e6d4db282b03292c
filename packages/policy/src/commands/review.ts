// All four layers, for one line of shell text.
import { dangerOf } from '../danger/dangers.ts';
import type { CallScope } from '../scope.ts';
import { allow, ask, deny, type Finding } from '../verdict.ts';
import { type Cover, judgeOperand, judgeRedirectedWrite, locateUse } from './access.ts';
import { judgeLeaving } from './leaving.ts';
import { type Line, type Part, quoted, readLine, showCommand, useOf } from './line.ts';
import { allowingRule } from './matching.ts';
import { restrictionOf, restrictionsOfLine } from './restrictions.ts';
import { patternFor } from './suggest.ts';

/** Each of these starts git a few times. */
const MOST_DANGERS = 20;

export interface Review {
  line: Line;
  leavesSandbox: boolean;
  /** The findings on each part, under a name for it. */
  sections: { subject: string; findings: Finding[] }[];
}

export async function reviewLine(text: string, isUnsandboxed: boolean, call: CallScope): Promise<Review> {
  const line = readLine(text, call);
  const leaving = await judgeLeaving(line, isUnsandboxed, call);
  const scope = leaving ? { ...call, hasSandbox: false } : call;
  const cover: Cover = { any: coverOfAnyCommand(scope) };
  const sections = [{ subject: 'the line', findings: [...restrictionsOfLine(line, scope), ...(leaving ?? [])] }];
  const changers: Part[] = [];
  let dangers = 0;

  for (const part of line.parts) {
    const restriction = restrictionOf(part, scope);
    const findings = restriction ? [restriction] : [];
    if (part.role !== 'plumbing') findings.push(...(await judgePart(part, cover, leaving !== undefined, scope)));
    const isExact = (): boolean =>
      !!allowingRule(
        part,
        scope.rules.commands.allow.filter((rule) => rule.isExact),
      );
    if (!part.isReadOnly && dangers < MOST_DANGERS && restriction?.decision !== 'deny' && !isExact()) {
      const danger = await dangerOf(part, changers, scope);
      dangers += danger ? 1 : 0;
      if (danger) findings.unshift(ask(danger));
      changers.push(part);
    }
    if (findings.length > 0) sections.push({ subject: showCommand(part), findings });
  }
  for (const redirection of line.redirections) {
    const subject = quoted(`${redirection.access === 'read' ? '<' : '>'} ${redirection.path.text}`);
    const findings: Finding[] = [];
    for (const { target, ...use } of locateUse(useOf(redirection), scope)) {
      if (!target) findings.push(judgeUnknown(`the computed path in ${subject}`, cover, scope));
      else if (use.how === 'write') findings.push(judgeRedirectedWrite(target, cover, scope));
      else findings.push(...(await judgeOperand(use, target, cover, scope)));
    }
    sections.push({ subject, findings });
  }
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

function judgeUnknown(what: string, { any }: Cover, { mode }: CallScope): Finding {
  if (any) return allow(any);
  const reason = `The line has ${what}, so it is not known to be read-only and no pattern can cover it.`;
  return mode === 'plan' ? deny(`Plan mode is read-only. ${reason}`) : ask(reason);
}
