// Recognizes the errors that the sandbox causes. Where a line names a path, it is compared with what the plan forbids,
// so that a test which fails with the same words for its own reasons is not blamed on the sandbox.
import { basename } from 'node:path';
import { isInAny } from '@helve/core/guard';
import { lstatOf } from './paths.ts';
import type { SandboxPlan } from './types.ts';

/** The text that a command reads in place of a hidden file that git tracks. */
export const STAND_IN_NOTE = '[hidden by the sandbox]';

/** Advice for the model. It is a sentence of its own, so that a screen can leave it out. */
export const RUN_OUTSIDE = 'If the command must run outside it, set dangerouslyDisableSandbox, which asks the user.';

interface Symptom {
  /** Matches one line of output. */
  pattern: RegExp;
  /** Whether the sandbox can have caused that line. */
  applies?(line: string, plan: SandboxPlan): boolean;
  cause: string;
  /** A tool may print this and still exit with 0. */
  appliesOnSuccess?: boolean;
}

const HIDES_PATHS = 'hides credentials and the paths that Read rules deny. Do not try to read them another way';
const LIMITS_WRITES = "allows writing only in the workspace, $TMPDIR and tools' caches";

const NO_NETWORK =
  /ENETUNREACH|EAI_AGAIN|\bENOTFOUND|Network is unreachable|Could(?: not|n't) resolve (?:host|proxy)|failure (?:in name resolution|resolving)|failed to lookup address|nodename nor servname|dial (?:tcp|udp):? lookup|UnknownHostException|FailedToOpenSocket|DNSResolveFailed|ERR_NAME_NOT_RESOLVED|ERR_INTERNET_DISCONNECTED/i;
/** These names resolve nowhere, so tests use them to provoke a failure. */
const RESERVED_HOST = /\w\.(invalid|test|example)\b(?!\.)/;

const namesRealHost = (line: string, { network }: SandboxPlan): boolean => !network && !RESERVED_HOST.test(line);

/** Only the first symptom that matches is reported. */
const SYMPTOMS: Symptom[] = [
  {
    pattern: /could not (?:write|lock) config file|unable to write upstream|\/hooks\/.*(?:Read-only|not permitted)/i,
    cause: "keeps git's config and hooks read-only",
    appliesOnSuccess: true,
  },
  {
    pattern: /Permission denied|Operation not permitted|EACCES|EPERM|resource busy|EBUSY/i,
    applies: (line, { hidden }) => hidden.some((path) => mentionsFile(line, path) && lstatOf(path)),
    cause: HIDES_PATHS,
  },
  {
    pattern: /unable to unlink old .*resource busy|clean filter 'helve-hidden'/,
    cause: 'hides a file, so git could not read or update it',
    appliesOnSuccess: true,
  },
  {
    pattern: new RegExp(STAND_IN_NOTE.replace('[', '\\[')),
    applies: (_, { hidden }) => hidden.length > 0,
    cause: HIDES_PATHS,
    appliesOnSuccess: true,
  },
  {
    pattern: /remote unpack failed: unable to create temporary object directory/,
    cause: `${LIMITS_WRITES}, and the remote is a folder elsewhere`,
  },
  {
    pattern: /Read-only file system|\bEROFS[:'"]|code EROFS|ReadOnlyFileSystem/i,
    applies: mayNameProtectedPath,
    cause: LIMITS_WRITES,
    appliesOnSuccess: true,
  },
  {
    pattern: NO_NETWORK,
    applies: (line, plan) => namesRealHost(line, plan) && plan.usesProxy === true,
    cause:
      'reaches the network only through the proxy in $HTTPS_PROXY, which this program did not use (Node 22.21 or later does with NODE_USE_ENV_PROXY=1)',
    appliesOnSuccess: true,
  },
  { pattern: NO_NETWORK, applies: namesRealHost, cause: 'has no network', appliesOnSuccess: true },
  {
    // pip reports an index that it cannot reach as a package without versions.
    pattern: /\(from versions: none\)/,
    applies: (_, { network, usesProxy }) => !network && !usesProxy,
    cause: 'has no network',
  },
  {
    pattern:
      /connect to (?:the )?docker|docker\.sock|connect to (?:system |session |user )?bus|authentication agent|\.s\.PGSQL|mysqld?\.sock|Permission denied \(publickey|gpg failed to sign|(?:open|to) display/i,
    cause: "hides the machine's sockets and keys (Docker, databases, ssh, gpg, the display)",
  },
  { pattern: /^sudo: |Cannot change ownership/i, cause: 'gives no privileges' },
  {
    pattern: /Operation not permitted|\bEPERM[:'"]|resource busy|\bEBUSY[:'"]/i,
    applies: mayNameProtectedPath,
    // Seatbelt reports every refusal in these words.
    cause:
      process.platform === 'darwin' ? LIMITS_WRITES : 'gives no privileges, and does not let protected paths be moved',
  },
  {
    pattern: /(?<!bash: line \d+: \S{1,200}): Permission denied|\bEACCES[:'"]/,
    applies: (line) => process.getuid?.() === 0 && pathsIn(line).some((path) => (lstatOf(path)?.uid ?? 0) !== 0),
    cause: "gives root no special access to other users' files",
  },
  { pattern: /kill: .*No such process/, cause: 'shows only the processes that were started inside it' },
];

/** A tool went on after such a line, so the line does not explain a failure. */
const WARNING = /^\W*(\w+ )?warn(ing)?\b/i;

/** Completes "The sandbox is the likely cause: it …", if it is. */
export function findCause(output: string, plan: SandboxPlan, mayHaveFailed: boolean): string | undefined {
  const symptoms = SYMPTOMS.filter(
    ({ pattern, appliesOnSuccess }) => (mayHaveFailed || appliesOnSuccess) && pattern.test(output),
  );
  const lines = symptoms.length > 0 ? output.split('\n') : [];
  return symptoms.find(({ pattern, applies = () => true, appliesOnSuccess }) =>
    lines.some((line) => pattern.test(line) && (appliesOnSuccess || !WARNING.test(line)) && applies(line, plan)),
  )?.cause;
}

const pathsIn = (line: string): string[] => line.match(/(?<![\w/.~])\/[^\s:'"’`,)]+/g) ?? [];

/** It is false only if every path in the line is one that the command was free to change. */
function mayNameProtectedPath(line: string, { writable, readOnly, hidden, pinned }: SandboxPlan): boolean {
  const paths = pathsIn(line);
  const isFree = (path: string): boolean =>
    isInAny(path, writable) && !isInAny(path, [...readOnly, ...hidden]) && ![...writable, ...pinned].includes(path);
  return paths.length === 0 || !paths.every(isFree);
}

/** Whether the output contains the path's base name, other than as the start of a longer name. */
export const mentionsFile = (output: string, path: string): boolean =>
  output
    .split(basename(path))
    .slice(1)
    .some((after) => !/^[\w-]/.test(after));
