import { basename } from 'node:path';
import { limitList, quoteIfUnprintable } from '@helve/core';
import { isInAny, lstatOf } from './paths.ts';
import type { ScratchFolder } from './scratch-folder.ts';
import type { CommandOutcome, SandboxPlan } from './types.ts';

/** The text that a command reads in place of a hidden file that git tracks. */
export const STAND_IN_NOTE = '[hidden by the sandbox]';

interface Symptom {
  matches(output: string, plan: SandboxPlan): boolean;
  cause: string;
  /** The symptom is reported even if the exit code is 0, as it often is after a pipe into `tail`. */
  appliesOnSuccess?: boolean;
}

const matching =
  (pattern: RegExp) =>
  (output: string): boolean =>
    pattern.test(output);

const NO_NETWORK =
  /ENETUNREACH|EAI_AGAIN|ENOTFOUND|Network is unreachable|Could(?: not|n't) resolve (?:host|proxy)|failure (?:in name resolution|resolving)|failed to lookup address|nodename nor servname|dial (?:tcp|udp)|UnknownHost|FailedToOpenSocket|DNSResolveFailed/i;
const NO_SERVER = /ECONNREFUSED|Connection ?refused|(?:Failed|Unable|Could(?: not|n't)) (?:to )?connect|fetch failed/i;
const DENIED = /Permission denied|Operation not permitted|EACCES|EPERM|resource busy|EBUSY/i;

const HIDES_PATHS = 'hides credentials and the paths that Read rules deny. Do not try to read them another way';

/** Only the first symptom that matches is reported. */
const SYMPTOMS: Symptom[] = [
  {
    matches: matching(
      /could not (?:write|lock) config file|unable to write upstream|\/hooks\/.*(?:Read-only|not permitted)/i,
    ),
    cause: "keeps git's config and hooks read-only",
    appliesOnSuccess: true,
  },
  {
    matches: (output, { hidden }) =>
      DENIED.test(output) && hidden.some((path) => mentionsFile(output, path) && lstatOf(path)),
    cause: HIDES_PATHS,
  },
  {
    matches: matching(/unable to unlink old .*resource busy|clean filter 'helve-hidden'/),
    cause: 'hides a file, so git could not read or update it',
    appliesOnSuccess: true,
  },
  {
    matches: (output, { hidden }) => hidden.length > 0 && output.includes(STAND_IN_NOTE),
    cause: HIDES_PATHS,
    appliesOnSuccess: true,
  },
  {
    matches: matching(/Read-only file system|\bEROFS\b|ReadOnlyFileSystem/i),
    cause: 'allows writing only in the workspace and $TMPDIR',
    appliesOnSuccess: true,
  },
  {
    matches: (output, { network }) => !network && NO_NETWORK.test(output),
    cause: 'has no network',
    appliesOnSuccess: true,
  },
  {
    matches: matching(
      /docker (?:daemon|API)|docker\.sock|connect to (?:\w+ )?bus|authentication agent|\.s\.PGSQL|mysqld?\.sock|Permission denied \(publickey|gpg failed to sign|(?:open|to) display/i,
    ),
    cause: "hides the machine's sockets and keys (Docker, databases, ssh, gpg, the display)",
  },
  {
    matches: (output, { network }) => !network && NO_SERVER.test(output),
    cause: 'reaches only servers that were started inside it',
  },
  {
    matches: matching(/Operation not permitted|\bEPERM\b|resource busy|\bEBUSY\b|^sudo: |Cannot change ownership/im),
    cause: 'gives no privileges, and does not let protected paths be moved',
  },
  {
    matches: (output) =>
      process.getuid?.() === 0 && /(?<!bash: line \d+: \S{1,200}): Permission denied|\bEACCES\b/.test(output),
    cause: "gives root no special access to other users' files",
  },
  { matches: matching(/kill: .*No such process/), cause: 'shows only the processes that were started inside it' },
];

const LISTENING =
  /\b(?:listening|running|serving|started|ready|local:)[^\n]{0,60}?(?:(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\]):|port )\d{2,5}/i;

/** Returns a note for the model if the output suggests that the sandbox caused a problem. */
export function sandboxHint(
  output: string,
  { hasFailed, keptRunning }: CommandOutcome,
  plan: SandboxPlan,
  scratch: ScratchFolder,
): string | undefined {
  // If a read-only command succeeds, such words in its output are probably quoted from a file.
  const isQuoting = plan.writable.length === 0 && !output.includes(STAND_IN_NOTE);
  const blocked = blockedUnsavedPaths(output, plan);
  if (plan.unsaved && blocked.length > 0) {
    const names = limitList(blocked.map(quoteIfUnprintable), MAX_NAMED).join(', ');
    return `Undo cannot save ${names} (too large, or unreadable), so in auto mode it is read-only, and the folders above it cannot be moved. ${plan.unsaved.onBlocked()}`;
  }
  const symptom = SYMPTOMS.find(
    ({ matches, appliesOnSuccess }) => (hasFailed || (appliesOnSuccess && !isQuoting)) && matches(output, plan),
  );
  if (symptom) {
    return `The sandbox is the likely cause: it ${symptom.cause}. If the command must run outside it, set dangerouslyDisableSandbox, which asks the user.`;
  }
  const missingFile = hasFailed || plan.writable.length > 0 ? findMissingTmpFile(output, plan, scratch) : undefined;
  if (missingFile) {
    return `The sandbox has its own /tmp, without the machine's ${missingFile}. Write the file in ${scratch.tempDir} ($TMPDIR), which commands and file tools share.`;
  }
  if (!keptRunning || plan.network || process.platform !== 'linux' || !LISTENING.test(output)) return undefined;
  return 'A server in the sandbox can be reached by later commands, but not by the user. If they want to open it, start it with dangerouslyDisableSandbox.';
}

const WRITE_REFUSED =
  /Read-?only ?(?:file ?system|database)|\bEROFS\b|resource busy|\bEBUSY\b|Operation not permitted/i;
const MAX_NAMED = 3;

/** The unsaved paths that an error names, directly or by a folder above. An error may also name no path at all. */
function blockedUnsavedPaths(output: string, { unsaved, pinned }: SandboxPlan): readonly string[] {
  const errors = unsaved
    ? output
        .split('\n')
        .filter((line) => WRITE_REFUSED.test(line))
        .join('\n')
    : '';
  if (!unsaved || !errors) return [];
  const folders = pinned.filter((folder) => mentionsFile(errors, folder));
  const named = unsaved.paths.filter((path) => mentionsFile(errors, path) || isInAny(path, folders));
  return named.length > 0 || errors.includes('/') ? named : unsaved.paths;
}

/** Whether the output contains the path's base name, other than as the start of a longer name. */
const mentionsFile = (output: string, path: string): boolean =>
  output
    .split(basename(path))
    .slice(1)
    .some((after) => !/^[\w-]/.test(after));

const NOT_FOUND = /No such file|ENOENT|not found|(?:cannot|can't|could not) (?:find|open)|does not exist/i;

function findMissingTmpFile(output: string, { folders }: SandboxPlan, { root }: ScratchFolder): string | undefined {
  if (process.platform !== 'linux' || !output.includes('/tmp/')) return undefined;
  const lines = output.split('\n').filter((line) => NOT_FOUND.test(line));
  const paths = lines.flatMap((line) => line.match(/(?<![\w/])\/tmp\/[^\s:'"’]+/g) ?? []);
  return paths.slice(0, 20).find((path) => !isInAny(path, [...folders, root]) && lstatOf(path));
}
