import { existsSync } from 'node:fs';
import type { Environment } from '@helve/system';
import type { HostEnvironment } from './host-environment.ts';
import { visibleOriginals } from './settings-files/copies.ts';
import type { SandboxBackend, SandboxPlan } from './types.ts';
import { SandboxUnavailableError } from './unavailable.ts';

const SANDBOX_EXEC = '/usr/bin/sandbox-exec';

/** The system services that ordinary programs need. The keychain, Launch Services and Apple events are left out. */
const SERVICES = [
  'com.apple.system.opendirectoryd.libinfo',
  'com.apple.system.opendirectoryd.membership',
  'com.apple.system.notification_center',
  'com.apple.system.logger',
  'com.apple.logd',
  'com.apple.bsd.dirhelper',
  'com.apple.cfprefsd.agent',
  'com.apple.cfprefsd.daemon',
  'com.apple.FSEvents',
  'com.apple.PowerManagement.control',
];
const NETWORK_SERVICES = [
  'com.apple.SystemConfiguration.DNSConfiguration',
  'com.apple.SystemConfiguration.configd',
  'com.apple.networkd',
];
/** Programs that use the system's certificates, such as Go's and Swift's, verify a server through this service. */
const TLS_SERVICES = ['com.apple.trustd.agent'];
const DEVICES = ['null', 'zero', 'stdout', 'stderr', 'ptmx', 'dtracehelper'].map((name) => `/dev/${name}`);

/** Apple's `mktemp` ignores $TMPDIR. Only names like its own are writable in the user's temporary folder. */
const MKTEMP_FILES = `^/private/var/folders/[^/]+/[^/]+/T/[^/.]+[.]${'[A-Za-z0-9]'.repeat(8)}[A-Za-z0-9]?[A-Za-z0-9]?(/|$)`;
/** Bash 3 puts a here-document in this folder if the folder appears writable, and otherwise in the working folder. */
const HERE_DOCUMENT_FOLDER = '/private/var/tmp';

/** The variables that keep Apple's tools and Java within the profile. */
export function seatbeltVariables({ network }: SandboxPlan, env: Environment, tempDir: string): Environment {
  // The filter `localhost` does not match ::ffff:127.0.0.1, which Java's dual-stack sockets connect to.
  const java = [env.JAVA_TOOL_OPTIONS, '-Djava.net.preferIPv4Stack=true'].filter(Boolean).join(' ');
  // /usr/bin/git and the other shims cache where each tool is. The user's cache decides what runs outside the sandbox.
  return { xcrun_db: `${tempDir}/xcrun_db`, ...(!network && { JAVA_TOOL_OPTIONS: java }) };
}

export function createSeatbelt({ scratch }: HostEnvironment): SandboxBackend {
  if (!existsSync(SANDBOX_EXEC))
    throw new SandboxUnavailableError(`${SANDBOX_EXEC} is missing.`, 'Run Helve in a container.');
  return {
    name: 'sandbox-exec',
    wrap: async (plan) => ({ prefix: [SANDBOX_EXEC, '-p', seatbeltProfile(plan, scratch)], descriptors: [] }),
    close: async () => {},
  };
}

/** Builds the profile for `sandbox-exec`. When two rules match, the later one takes effect. */
export function seatbeltProfile(plan: SandboxPlan, { root, tempDir }: { root: string; tempDir: string }): string {
  const { stores, plain = [] } = plan.toolFolders ?? {};
  const visible = visibleOriginals(plan.settingsCopies ?? []);
  const hidden = plan.hidden.filter((path) => !visible.includes(path));
  const writable = [...plan.writable, ...plain, tempDir];
  return [
    '(version 1)',
    '(deny default)',
    '(allow process-fork process-exec file-read* sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty)',
    // Reading a process's arguments also reveals its environment, and the agent's environment contains its API key.
    '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
    '(allow user-preference-read)',
    '(allow iokit-open (iokit-user-client-class "RootDomainUserClient"))',
    '(allow signal process-info* (target same-sandbox))',
    rule('allow mach-lookup', 'global-name', [...SERVICES, ...(plan.network ? NETWORK_SERVICES : [])]),
    rule('allow mach-lookup', 'global-name', plan.network || plan.usesProxy ? TLS_SERVICES : []),
    rule('allow file-write-data file-ioctl', 'literal', DEVICES),
    '(allow file-write-data (subpath "/dev/fd"))',
    '(allow file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))',
    rule('allow file-write-data', 'literal', [HERE_DOCUMENT_FOLDER]),
    `(allow file-write* (regex #"^${HERE_DOCUMENT_FOLDER}/sh-thd[^/]*$") (regex #"${MKTEMP_FILES}"))`,
    // The workspace may itself be a folder that `mktemp` made.
    rule('deny file-write*', 'subpath', plan.folders),
    rule('allow file-write*', 'subpath', plan.writable),
    rule('deny file-read-data file-write*', 'subpath', stores ? [root, stores] : [root]),
    rule('allow file-read-data file-write*', 'subpath', [tempDir, ...plain]),
    rule('allow file-write-data', 'subpath', [`${root}/pipes`]),
    rule('allow file-read-data', 'subpath', [`${root}/settings`]),
    rule('deny file-write*', 'subpath', plan.readOnly),
    rule('deny file-write-unlink', 'literal', [...plan.pinned, ...writable]),
    // Sizes and times stay readable, so that git finds these files unchanged.
    rule('deny file-read-data file-read-xattr file-write*', 'subpath', hidden),
    rule('deny file-write*', 'subpath', visible),
    '(allow system-socket)',
    rule('allow network-bind network-inbound network-outbound', 'subpath', writable),
    rule('deny network-outbound', 'subpath', plan.hidden),
    ...(plan.network
      ? [
          '(allow network-bind network-inbound (local ip "*:*"))',
          '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
        ]
      : [
          '(allow network-bind network-inbound (local ip "localhost:*"))',
          // The proxy listens on the loopback and resolves names itself, so commands need no other address and no DNS.
          // The loopback is the machine's own, so plan mode must not reach it.
          plan.isInPlanMode ? '' : '(allow network-outbound (remote ip "localhost:*"))',
        ]),
  ]
    .filter(Boolean)
    .join('\n');
}

/** Returns an empty string for an empty list, because a rule without a filter would apply to everything. */
function rule(action: string, filter: string, values: readonly string[]): string {
  const filters = values.map((value) => `(${filter} "${value.replace(/["\\]/g, '\\$&')}")`);
  return filters.length > 0 ? `(${action} ${filters.join(' ')})` : '';
}
