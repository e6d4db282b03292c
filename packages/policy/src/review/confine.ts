// Decides what the sandbox lets a command read and write.

import { type Confinement, isInAny } from '@helve/core/guard';
import { judgeRead } from '../access/judge.ts';
import { isTemporary } from '../access/resolve.ts';
import { deniedPaths, findSecretsUnder, pathsToHide } from '../access/scan.ts';
import { isSecret, ruleAllowingSecret } from '../access/secrets.ts';
import { programName, textsOf } from '../command/args.ts';
import { isOneOf } from '../command/lookup.ts';
import type { PolicyCallContext } from '../context.ts';
import type { PathUse } from '../programs/types.ts';
import { type AnalysedLine, mutatingCommands, redirectionUse } from './line.ts';
import { type ResolvedPathUse, resolvePathUse } from './resolve-paths.ts';

const COPIERS = 'cp mv install rsync scp tar bsdtar zip 7z cpio pax ditto';

export function confineLine(line: AnalysedLine, context: PolicyCallContext): Confinement {
  const resolveAll = (uses: readonly PathUse[]): ResolvedPathUse[] =>
    uses.flatMap((use) => resolvePathUse(use, context));
  const redirected = resolveAll(line.redirections.map(redirectionUse));
  const reads = [...resolveAll(line.commands.flatMap(({ paths }) => paths)), ...redirected].filter(
    ({ how }) => how !== 'write',
  );
  const writes = redirected.some(
    ({ how, target }) => how === 'write' && !(target && isTemporary(target.real, context)),
  );
  const mutating = mutatingCommands(line);
  const copiers = mutating.filter(({ args }) => isOneOf(programName(args), COPIERS));
  const sources = resolveAll(copiers.flatMap(({ paths }) => paths)).filter(({ how }) => how !== 'write');
  return {
    ...sandboxFor(writes || line.unknowns.length > 0 || mutating.length > 0, reads, context),
    searched: realPaths(reads.filter(({ selection }) => selection)),
    copied: realPaths(sources),
    commands: line.commands.map(({ args }) => textsOf(args)),
  };
}

const realPaths = (uses: readonly ResolvedPathUse[]): string[] => uses.flatMap(({ target }) => target?.real ?? []);

export function sandboxFor(
  changes: boolean,
  reads: readonly ResolvedPathUse[],
  context: PolicyCallContext,
): Extract<Confinement, { sandboxed: true }> {
  const { inspector, folders, writablePaths, credentialStores, network, mode } = context;
  const searched = reads.flatMap(({ target, selection }) =>
    target && selection
      ? findSecretsUnder(target.real, selection, context).map((path) => inspector.realPath(path, '/'))
      : [],
  );
  const readable = readablePaths(reads, context);
  const secrets = [...credentialStores(), ...searched.sort()].flatMap((path) =>
    pathsToHide(path, [...readable, ...folders, ...context.readableFolders], inspector),
  );
  const denied = deniedPaths(context);
  return {
    sandboxed: true,
    folders: [...folders, ...writablePaths],
    writable: changes && mode !== 'plan',
    hidden: [...new Set([...secrets, ...denied])],
    denied,
    network: network === true && mode !== 'plan',
    ...(mode === 'plan' && { isInPlanMode: true, isLimitedByPlanMode: changes }),
  };
}

/**
 * The paths that must stay visible: those that a rule allows, and those that the user approved along with the line. In
 * `bypassPermissions` the user approved nothing, so only rules apply.
 */
function readablePaths(reads: readonly ResolvedPathUse[], context: PolicyCallContext): string[] {
  const byRule = context.rules.paths.allow.flatMap(({ access, matchesAllOfRoot, root }) =>
    access === 'read' && matchesAllOfRoot && isInAny(root, context.credentialStores()) ? root : [],
  );
  const byName = reads.flatMap(({ how, target }) => {
    if (!target || (how === 'list' && isInAny(target.real, context.folders))) return [];
    if (how === 'mention' && !(isSecret(target, context) && context.inspector.kindOf(target.real))) return [];
    const isApproved = context.mode !== 'bypassPermissions' && judgeRead(target, context).decision === 'ask';
    return isApproved || ruleAllowingSecret('read', target, context) ? target.real : [];
  });
  return [...byRule, ...byName];
}
