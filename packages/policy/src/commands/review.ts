// All four layers, for one line of shell text.
import { findDangers } from '../danger/dangers.ts';
import { asGit } from '../programs/git.ts';
import type { CallScope } from '../scope.ts';
import type { Redirection } from '../shell/types.ts';
import { allow, ask, deny, type Finding } from '../verdict.ts';
import { type Cover, judgeOperand, judgeRedirectedWrite, locateUse } from './access.ts';
import { judgeLeaving } from './leaving.ts';
import { type Line, type Part, quoted, readLine, showCommand, useOf } from './line.ts';
import { allowingRule, loadersOf } from './matching.ts';
import { restrictionOf, restrictionsOfLine } from './restrictions.ts';
import { commandPatternFor } from './suggest.ts';

/** The findings on one part of a line, under a name for it. */
interface Section {
  subject: string;
  findings: Finding[];
}

interface Review {
  line: Line;
  leavesSandbox: boolean;
  sections: Section[];
}

export async function reviewLine(text: string, isUnsandboxed: boolean, call: CallScope): Promise<Review> {
  const inside = readLine(text, call);
  const leaving = await judgeLeaving(inside, isUnsandboxed, call);
  const scope = leaving ? { ...call, hasSandbox: false } : call;
  // Outside the sandbox, `/tmp` is the machine's own.
  const line = leaving ? readLine(text, scope) : inside;
  const cover: Cover = { any: coverOfAnyCommand(scope) };
  const sections = [{ subject: 'the line', findings: [...restrictionsOfLine(line, scope), ...(leaving ?? [])] }];
  const exactRules = scope.rules.commands.allow.filter(({ isExact }) => isExact);
  const suspects = line.parts.filter((part) => !part.isReadOnly || part.role === 'plumbing');
  const dangers = await findDangers(suspects, scope);

  for (const [at, part] of line.parts.entries()) {
    // What needs no approval inside had no part in the question about leaving.
    const isLeaving = leaving !== undefined && !inside.parts[at]?.isReadOnly;
    const danger = dangers.get(part);
    const findings = [
      ...(danger && !allowingRule(part, exactRules) ? [ask(danger)] : []),
      ...[restrictionOf(part, scope) ?? []].flat(),
      ...(part.role === 'plumbing' ? [] : await judgePart(part, cover, isLeaving, scope)),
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
  if (part.isReadOnly) return [allow(`${shown} only ${part.onlyWritesPaths ? 'writes temporary files' : 'reads'}.`)];
  if (scope.mode === 'plan')
    return [deny(`Plan mode is read-only, and ${shown} may change things. Present the plan first.`)];
  const cover = named ?? any;
  if (cover) return [allow(cover)];
  // The approval to leave the sandbox is an approval of the command.
  if (isLeaving) return [];
  const pattern = commandPatternFor(part);
  return [ask(whyAsked(part, scope), pattern && `Bash(${pattern})`)];
}

function whyAsked(part: Part, { mode }: CallScope): string {
  const shown = showCommand(part);
  const [loader] = loadersOf(part);
  if (mode === 'auto') return `No rule allows ${shown}, and there is no sandbox to hold it.`;
  if (loader) return `No rule allows ${shown} with ${quoted(loader)}, which can make it load other code.`;
  if (asGit(part)?.isPlain === false) return `No rule allows ${shown}, whose options can make git run other code.`;
  return `No rule allows ${shown}, and it is not known to be read-only.`;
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
  const reason = `What this line does cannot be told beforehand: it has ${what}.`;
  return mode === 'plan' ? deny(`Plan mode is read-only. ${reason}`) : ask(reason);
}
