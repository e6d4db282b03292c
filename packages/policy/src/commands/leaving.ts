// Whether a line runs outside the sandbox, and on whose word.
import { writesGitConfig } from '../danger/git-config.ts';
import { heldFileRewrittenBy } from '../danger/git-rewrites.ts';
import { showPath } from '../paths/places.ts';
import type { CallScope } from '../scope.ts';
import { allow, ask, deny, type Finding } from '../verdict.ts';
import { changersOf, type Line, type Part, showCommand } from './line.ts';
import { allowingRule } from './matching.ts';
import { commandPatternFor } from './suggest.ts';

/** Undefined if the line stays inside. Otherwise, the findings on its leaving. */
export async function judgeLeaving(line: Line, isRequested: boolean, scope: CallScope): Promise<Finding[] | undefined> {
  if (!scope.hasSandbox) return undefined;
  const isExcluded = (part: Part): boolean => !!allowingRule(part, scope.rules.commands.excludedCommands);
  const others = changersOf(line).filter((part) => !isExcluded(part));
  const isClear = line.unknowns.length === 0;
  if (isClear && others.length === 0 && line.parts.some((part) => part.role === 'program' && isExcluded(part))) {
    return [allow('sandbox.excludedCommands lets it run outside the sandbox.')];
  }
  if (isRequested) {
    const reason = 'This would run outside the sandbox.';
    return isClear && others.length > 0
      ? others.map((part) => askToLeave(reason, commandPatternFor(part)))
      : [askToLeave(reason)];
  }

  const changers = changersOf(line);
  const needs = await Promise.all(changers.map((part, at) => needToLeave(part, changers.slice(0, at), scope)));
  const whys = new Map(
    changers.flatMap((part, at) => (needs[at] ? [[part, `${showCommand(part)} ${needs[at]}.`]] : [])),
  );
  if (whys.size === 0) return undefined;
  if (isClear && others.every((part) => whys.has(part))) {
    return others.map((part) =>
      askToLeave(`${whys.get(part)} It would run outside the sandbox.`, commandPatternFor(part, true)),
    );
  }
  return [...whys.values()].map((why) =>
    deny(`${why} Run it in a call of its own, so that it alone leaves the sandbox.`),
  );
}

/** What the command does that would only half finish in the sandbox. */
async function needToLeave(part: Part, earlier: readonly Part[], scope: CallScope): Promise<string | undefined> {
  if (await writesGitConfig(part, earlier, scope)) return "writes git's config, which is read-only in the sandbox";
  const held = await heldFileRewrittenBy(part, scope);
  return held && `rewrites ${showPath(held, scope)}, which cannot be changed in the sandbox`;
}

function askToLeave(reason: string, rule?: string): Finding {
  const remedy =
    'The sandbox holds in bypassPermissions: the user can add the command to sandbox.excludedCommands, or pass --sandbox off.';
  return {
    ...ask(reason),
    suggestion: rule === undefined ? undefined : { list: 'excludedCommands', rule },
    unattended: `${reason} ${remedy}`,
  };
}
