// Runs every check on one line of shell text.

import type { FileRedirection } from '../command/types.ts';
import { type PolicyCallContext, ruleAllowingTool } from '../context.ts';
import { findDangers } from '../danger/find-dangers.ts';
import { displayCommand, inlineCode } from '../format.ts';
import { asGit } from '../programs/git.ts';
import { allow, ask, askUnlessAuto, type CheckResult, deny } from '../verdict.ts';
import { type AllowReasons, judgeOperand, judgeRedirectedWrite } from './judge-paths.ts';
import { type AnalysedLine, analyseLine, type ClassifiedCommand, redirectionUse } from './line.ts';
import { allowingRule, codeLoadingAssignments } from './match-rules.ts';
import { resolvePathUse } from './resolve-paths.ts';
import { restrictionOf, restrictionsOfLine } from './restrictions.ts';
import { commandPatternFor } from './suggest-rule.ts';
import { judgeUnsandboxedRun } from './unsandboxed.ts';

/** The results for one part of a line. `subject` is its heading in `helve explain`. */
interface ReviewSection {
  subject: string;
  results: CheckResult[];
}

export interface LineReview {
  line: AnalysedLine;
  runsUnsandboxed: boolean;
  sections: ReviewSection[];
}

export async function reviewLine(text: string, isUnsandboxed: boolean, call: PolicyCallContext): Promise<LineReview> {
  const inside = analyseLine(text, call);
  const unsandboxedResults = await judgeUnsandboxedRun(inside, isUnsandboxed, call);
  const isConfinedByPlanMode = call.mode === 'plan' && call.hasSandbox && !unsandboxedResults;
  const context: PolicyCallContext = {
    ...call,
    ...(unsandboxedResults && { hasSandbox: false }),
    ...(isConfinedByPlanMode && { mode: 'default', isConfinedByPlanMode }),
  };
  // Analyse the line again, because outside the sandbox `/tmp` is shared and writing there needs approval.
  const line = unsandboxedResults ? analyseLine(text, context) : inside;
  const allowedBy: AllowReasons = { byGeneralRule: reasonToAllowAnyCommand(context) };
  const sections = [
    { subject: 'the line', results: [...restrictionsOfLine(line, context), ...(unsandboxedResults ?? [])] },
  ];
  const exactRules = context.rules.commands.allow.filter(({ isExact }) => isExact);
  const candidates = line.commands.filter((command) => !command.isReadOnly || command.role === 'passthrough');
  const dangers = await findDangers(candidates, context);

  for (const [at, command] of line.commands.entries()) {
    // A command that is read-only in the sandbox was not included in the approval to run outside it.
    const isApprovedAsUnsandboxed = unsandboxedResults !== undefined && !inside.commands[at]?.isReadOnly;
    const danger = allowingRule(command, exactRules) ? undefined : dangers.get(command);
    const results: CheckResult[] = danger ? [{ ...ask(danger), isDangerous: true }] : [];
    const restriction = restrictionOf(command, context);
    if (restriction) results.push(restriction);
    if (command.role !== 'passthrough')
      results.push(...(await judgeCommand(command, allowedBy, isApprovedAsUnsandboxed || !!danger, context)));
    if (results.length > 0) sections.push({ subject: displayCommand(command), results });
  }
  for (const redirection of line.redirections) sections.push(await reviewRedirection(redirection, allowedBy, context));
  for (const { what } of line.unknowns)
    sections.push({ subject: 'unknown', results: [judgeUnknown(what, allowedBy, context)] });
  if (isConfinedByPlanMode) sections.push({ subject: 'plan mode', results: planModeNote(sections) });
  return { line, runsUnsandboxed: unsandboxedResults !== undefined, sections };
}

/** Adds to a question what plan mode changes. The rule or mode that would answer the question answers this too. */
function planModeNote(sections: readonly ReviewSection[]): CheckResult[] {
  const asked = sections.flatMap(({ results }) => results).find(({ decision }) => decision === 'ask');
  const note = ask('In plan mode, it runs with a read-only workspace and no network.');
  return asked ? [{ ...note, suggestion: asked.suggestion, allowedInAuto: true }] : [];
}

function reasonToAllowAnyCommand(context: PolicyCallContext): string | undefined {
  const { mode, hasSandbox } = context;
  if (mode === 'plan') return undefined;
  const rule = ruleAllowingTool(context, 'Bash');
  if (rule) return `The rule ${rule} allows any command.`;
  return mode === 'auto' && hasSandbox ? 'The mode auto allows a command that stays in the sandbox.' : undefined;
}

async function judgeCommand(
  command: ClassifiedCommand,
  { byGeneralRule }: AllowReasons,
  isAlreadyAsked: boolean,
  context: PolicyCallContext,
): Promise<CheckResult[]> {
  const { allow: allowed, excludedCommands } = context.rules.commands;
  const rule = allowingRule(command, allowed) ?? allowingRule(command, excludedCommands);
  const allowedBy = { byGeneralRule, byPattern: rule && `The rule ${rule.text} allows ${displayCommand(command)}.` };
  const results = command.role === 'program' ? judgeProgram(command, allowedBy, isAlreadyAsked, context) : [];
  for (const { target, ...use } of command.paths.flatMap((each) => resolvePathUse(each, context))) {
    if (target) {
      const checks = await judgeOperand(use, target, allowedBy, context);
      results.push(...checks.filter(({ decision }) => decision !== 'allow'));
    } else if (use.how === 'read' || (command.isReadOnly && !allowedBy.byPattern)) {
      results.push(judgeUnknown(`a computed path in ${displayCommand(command)}`, allowedBy, context));
    }
  }
  return results;
}

function judgeProgram(
  command: ClassifiedCommand,
  { byPattern, byGeneralRule }: AllowReasons,
  isAlreadyAsked: boolean,
  context: PolicyCallContext,
): CheckResult[] {
  const shown = displayCommand(command);
  if (command.isReadOnly)
    return [allow(`${shown} only ${command.onlyWritesPaths ? 'writes temporary files' : 'reads'}.`)];
  if (context.mode === 'plan')
    return [
      deny(`Plan mode is read-only, and ${shown} may change things outside the sandbox. Present the plan first.`),
    ];
  const reason = byPattern ?? byGeneralRule;
  if (reason) return [allow(reason)];
  // Approving a danger or an unsandboxed run also approves the command, so it needs no second reason.
  if (isAlreadyAsked) return [];
  const pattern = commandPatternFor(command);
  return [{ ...askUnlessAuto(whyAsked(command, context), pattern && `Bash(${pattern})`, context), subject: shown }];
}

/** The rest of a sentence that starts with one command or with several. */
function whyAsked(command: ClassifiedCommand, { mode }: PolicyCallContext): string {
  const [loader] = codeLoadingAssignments(command);
  if (mode === 'auto') return 'would run without a sandbox.';
  if (loader) return `can load other code through ${inlineCode(loader)}, so a rule must include that variable.`;
  if (asGit(command)?.hasSafeOptions === false) return "can run other code through git's options.";
  return 'may change files, and this mode asks before changes.';
}

async function reviewRedirection(
  redirection: FileRedirection,
  allowedBy: AllowReasons,
  context: PolicyCallContext,
): Promise<ReviewSection> {
  const subject = inlineCode(`${redirection.access === 'read' ? '<' : '>'} ${redirection.path.text}`);
  const results: CheckResult[] = [];
  for (const { target, ...use } of resolvePathUse(redirectionUse(redirection), context)) {
    if (!target) results.push(judgeUnknown(`the computed path in ${subject}`, allowedBy, context));
    else if (use.how === 'write') results.push(judgeRedirectedWrite(target, allowedBy, context));
    else results.push(...(await judgeOperand(use, target, allowedBy, context)));
  }
  return { subject, results };
}

function judgeUnknown(what: string, { byGeneralRule }: AllowReasons, context: PolicyCallContext): CheckResult {
  if (byGeneralRule) return allow(byGeneralRule);
  const reason = `This line cannot be analysed before it runs, because it has ${what}.`;
  return context.mode === 'plan'
    ? deny(`Plan mode is read-only. ${reason}`)
    : askUnlessAuto(reason, undefined, context);
}
