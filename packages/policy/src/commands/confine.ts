// The fourth layer: what the sandbox lets a command see and change.

import { isWithin } from '@helve/core';
import type { Confinement } from '@helve/core/guard';
import { isScratch, isSecret, judgeRead, ruleOpeningSecret } from '../paths/judge.ts';
import { allBut, deniedPaths, secretsInReach } from '../paths/survey.ts';
import type { CallScope } from '../scope.ts';
import { isAmong, nameOf } from '../shell/args.ts';
import { type Located, locateUse } from './access.ts';
import { changersOf, type Line, useOf } from './line.ts';

const COPIERS = 'cp mv install rsync scp tar bsdtar zip 7z cpio pax ditto';

export function confineLine(line: Line, scope: CallScope): Confinement {
  const locateAll = (uses: Parameters<typeof locateUse>[0][]): Located[] =>
    uses.flatMap((use) => locateUse(use, scope));
  const redirected = locateAll(line.redirections.map(useOf));
  const reads = [...locateAll(line.parts.flatMap(({ paths }) => paths)), ...redirected].filter(
    ({ how }) => how !== 'write',
  );
  const writes = redirected.some(({ how, target }) => how === 'write' && !(target && isScratch(target.real, scope)));
  const changers = changersOf(line);
  const copiers = changers.filter(({ args }) => isAmong(nameOf(args), COPIERS));
  const sources = locateAll(copiers.flatMap(({ paths }) => paths)).filter(({ how }) => how !== 'write');
  return {
    ...confinement(writes || line.unknowns.length > 0 || changers.length > 0, reads, scope),
    searched: realPaths(reads.filter(({ reach }) => reach)),
    copied: realPaths(sources),
  };
}

const realPaths = (uses: readonly Located[]): string[] => uses.flatMap(({ target }) => target?.real ?? []);

export function confinement(
  changes: boolean,
  reads: readonly Located[],
  scope: CallScope,
): Extract<Confinement, { sandboxed: true }> {
  const { inspector, folders, writablePaths, stores, network, mode } = scope;
  const searched = reads.flatMap(({ target, reach }) =>
    target && reach ? secretsInReach(target.real, reach, scope).map((path) => inspector.realPath(path, '/')) : [],
  );
  const opened = openedPaths(reads, scope);
  const secrets = [...stores(), ...searched.sort()].flatMap((path) => allBut(path, [...opened, ...folders], inspector));
  return {
    sandboxed: true,
    folders: [...folders, ...writablePaths],
    writable: changes && mode !== 'plan',
    hidden: [...new Set([...secrets, ...deniedPaths(scope)])],
    network,
  };
}

/** What a rule opens, and what the line names and so was approved with. In `bypassPermissions` nobody was asked. */
function openedPaths(reads: readonly Located[], scope: CallScope): string[] {
  const byRule = scope.rules.paths.allow.flatMap(({ access, isWhole, root }) =>
    access === 'read' && isWhole && scope.stores().some((store) => isWithin(root, store)) ? root : [],
  );
  const byName = reads.flatMap(({ how, target }) => {
    if (!target || (how === 'list' && scope.folders.some((folder) => isWithin(target.real, folder)))) return [];
    if (how === 'mention' && !(isSecret(target, scope) && scope.inspector.kindOf(target.real))) return [];
    const isApproved = scope.mode !== 'bypassPermissions' && judgeRead(target, scope).decision === 'ask';
    return isApproved || ruleOpeningSecret('read', target, scope) ? target.real : [];
  });
  return [...byRule, ...byName];
}
