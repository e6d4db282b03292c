// Judges the paths that a command reads or writes.

import { isInAny, isWithin } from '@helve/core/guard';
import { askBeforeReplacingSecret, judgeRead, judgeWrite, writeRestriction } from '../access/judge.ts';
import { isInAllowedFolder, isTemporary, type PathTarget, resolveTarget } from '../access/resolve.ts';
import { findSecretsUnder } from '../access/scan.ts';
import { isSecret } from '../access/secrets.ts';
import type { FileSelection } from '../command/types.ts';
import type { PolicyCallContext } from '../context.ts';
import { displayPath, isHarmlessDevice, isSystemPath } from '../paths/locations.ts';
import { allow, type CheckResult, deny } from '../verdict.ts';
import type { ResolvedPathUse } from './resolve-paths.ts';

/**
 * The reasons that allow a command: a `Bash(...)` pattern that matches it, or a rule or mode that allows any command.
 */
export interface AllowReasons {
  byPattern?: string;
  byGeneralRule?: string;
}

export function judgeRedirectedWrite(
  target: PathTarget,
  allowedBy: AllowReasons,
  context: PolicyCallContext,
): CheckResult {
  if (isHarmlessDevice(target.real) || isTemporary(target.real, context))
    return allow('Writing to the temporary folder is always allowed.');
  // `auto` mode does not allow a write outside the workspace that the sandbox would block anyway.
  const isReachable = context.mode !== 'auto' || isInAny(target.real, context.writablePaths);
  const result = judgeWrite(target, context, isReachable ? allowedBy.byGeneralRule : undefined);
  return withoutQuestionInPlanMode(result, target, context);
}

/** In plan mode the sandbox would refuse the write whatever the answer, so the user is not asked. */
function withoutQuestionInPlanMode(write: CheckResult, { real }: PathTarget, context: PolicyCallContext): CheckResult {
  if (write.decision !== 'ask' || !context.isConfinedByPlanMode) return write;
  const shown = displayPath(real, context);
  return deny(`Plan mode is read-only, so ${shown} cannot be changed. Write in $TMPDIR, or present the plan first.`);
}

/**
 * Checks a path that a command takes as an argument. Only restrictions matter here, because approving the command also
 * approves its ordinary paths.
 */
export async function judgeOperand(
  use: Omit<ResolvedPathUse, 'target'>,
  target: PathTarget,
  allowedBy: AllowReasons,
  context: PolicyCallContext,
): Promise<CheckResult[]> {
  if (isHarmlessDevice(target.real) || isTemporary(target.real, context)) return [];
  if (use.how === 'write') {
    const result = writeRestriction(target, context) ?? (use.replaces && askBeforeReplacingSecret(target, context));
    return result ? [withoutQuestionInPlanMode(result, target, context)] : [];
  }
  const kind = context.inspector.kindOf(target.real);
  if (use.how === 'mention') {
    // An argument may match a folder's name by chance, as `secrets` can in `kubectl get secrets`.
    const isJustAWord = !kind || (kind === 'folder' && isInAllowedFolder(target.real, context));
    return use.isFromGit || !isJustAWord ? [judgeRead(target, context, 'The command only mentions this path.')] : [];
  }
  if (use.how === 'list') {
    const result = judgeRead(target, context, allowedBy.byPattern ?? allowedBy.byGeneralRule);
    // Listing shows only the name and size of a secret file, which needs no approval.
    return result.decision === 'ask' && isSecret(target, context) && isInAllowedFolder(target.real, context)
      ? []
      : [result];
  }
  const systemReason = isSystemPath(target.real) ? allowedBy.byGeneralRule : undefined;
  const result = judgeRead(target, context, kind ? systemReason : (allowedBy.byPattern ?? allowedBy.byGeneralRule));
  const { selection } = use;
  const isMasked = context.hasSandbox && selection?.tracked !== 'objects';
  if (!selection || kind !== 'folder' || isMasked || result.decision === 'deny') return [result];
  return [result, ...(await judgeSearch(target.real, selection, context))];
}

/** Asks about each secret that a search would read. Used when the sandbox cannot hide them. */
async function judgeSearch(root: string, selection: FileSelection, context: PolicyCallContext): Promise<CheckResult[]> {
  let paths = findSecretsUnder(root, selection, context);
  if (selection.tracked && paths.length > 0) {
    const listed = await context.inspector.git(
      ['ls-files', '-z', '--', ...paths.map((path) => `:(literal)${path}`)],
      root,
    );
    const tracked = listed?.split('\0').map((name) => `${root}/${name}`);
    paths = paths.filter((path) => tracked?.some((each) => isWithin(each, path)) ?? true);
  }
  return paths.map((path) => {
    const { reason, ...result } = judgeRead(resolveTarget(path, '/', context), context);
    return { ...result, reason: `${reason} This search would read it: narrow the search, or use the Grep tool.` };
  });
}
