import { limitList, quoteIfUnprintable } from '@helve/core';
import { isInAny } from '@helve/core/guard';
import { CONNECTION_REFUSED, partialViewHint } from './partial-view.ts';
import { lstatOf } from './paths.ts';
import type { ScratchFolder } from './scratch-folder.ts';
import { findCause, mentionsFile, RUN_OUTSIDE, STAND_IN_NOTE } from './symptoms.ts';
import type { CommandOutcome, NetworkNamespace, SandboxPlan } from './types.ts';

const LISTENING =
  /\b(?:listening|running|serving|started|ready|local:)[^\n]{0,60}?(?:(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\]):|port )\d{2,5}/i;

const PLAN_MODE_HINT =
  "The sandbox is the likely cause: in plan mode, a command has no network, cannot reach an earlier job's port, and can write only in $TMPDIR.";

/** Returns a note for the model if the output suggests that the sandbox caused a problem. */
export function sandboxHint(
  output: string,
  { hasFailed, keptRunning, isJob }: CommandOutcome,
  plan: SandboxPlan,
  scratch: ScratchFolder,
  namespace?: NetworkNamespace,
): string | undefined {
  const blocked = blockedUnsavedPaths(output, plan);
  if (plan.unsaved && blocked.length > 0) {
    const names = limitList(blocked.map(quoteIfUnprintable), MAX_NAMED).join(', ');
    return `Undo cannot save ${names} (too large, or unreadable), and auto mode keeps such paths read-only, and the folders above them in place. ${plan.unsaved.onBlocked()}`;
  }
  // In a line of several commands, such as `npm test | tail`, the exit code is only the last one's.
  const mayHaveFailed = hasFailed || (plan.commands ?? []).length > 1;
  // If a read-only command succeeds, any error in its output is probably quoted from a file.
  const isQuoting = plan.writable.length === 0 && !plan.isLimitedByPlanMode && !output.includes(STAND_IN_NOTE);
  const errors = hasFailed || !isQuoting ? output : '';
  const cause = findCause(errors, plan, mayHaveFailed);
  if (cause) return plan.isInPlanMode ? PLAN_MODE_HINT : `The sandbox is the likely cause: it ${cause}. ${RUN_OUTSIDE}`;
  const missingFile = findMissingTmpFile(errors, plan, scratch);
  if (missingFile) {
    return `The sandbox has its own /tmp, without the machine's ${missingFile}. Write the file in ${scratch.tempDir} ($TMPDIR), which commands and file tools share.`;
  }
  // The hints below name remedies that plan mode refuses.
  if (plan.isInPlanMode) return CONNECTION_REFUSED.test(errors) ? PLAN_MODE_HINT : undefined;
  const partialView = namespace && partialViewHint(errors, plan, namespace.pid);
  if (partialView) return partialView;
  if (!keptRunning || plan.network || process.platform !== 'linux' || !LISTENING.test(output)) return undefined;
  if (isJob && plan.bridgesJobPorts) return undefined;
  const remedy = plan.bridgesJobPorts ? 'run_in_background' : 'dangerouslyDisableSandbox';
  return `This server can be reached by later commands, but not by the user. If they want to open it, start it with ${remedy}.`;
}

const WRITE_REFUSED =
  /Read-?only ?(?:file ?system|database)|\bEROFS\b|resource busy|\bEBUSY\b|Operation not permitted/i;
const MAX_NAMED = 3;

/** The unsaved paths that an error names, directly or by a folder above. An error may also name no path at all. */
function blockedUnsavedPaths(output: string, { unsaved, pinned }: SandboxPlan): readonly string[] {
  if (!unsaved) return [];
  const refusals = output.split('\n').filter((line) => WRITE_REFUSED.test(line));
  if (refusals.length === 0) return [];
  const errors = refusals.join('\n');
  const folders = pinned.filter((folder) => mentionsFile(errors, folder));
  const named = unsaved.paths.filter((path) => mentionsFile(errors, path) || isInAny(path, folders));
  return named.length > 0 || errors.includes('/') ? named : unsaved.paths;
}

const NOT_FOUND =
  /No such file|ENOENT|not found|(?:cannot|can't|could not) (?:find|open)|does not (?:exist|appear to be)/i;

function findMissingTmpFile(output: string, { folders }: SandboxPlan, { root }: ScratchFolder): string | undefined {
  if (process.platform !== 'linux' || !output.includes('/tmp/')) return undefined;
  const lines = output.split('\n').filter((line) => NOT_FOUND.test(line));
  const paths = lines.flatMap((line) => line.match(/(?<![\w/])\/tmp\/[^\s:'"’]+/g) ?? []);
  return paths.slice(0, 20).find((path) => !isInAny(path, [...folders, root]) && lstatOf(path));
}
