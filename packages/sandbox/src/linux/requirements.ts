import { execFile } from 'node:child_process';
import { isOlderThan } from '@helve/system';
import { lstatOf, readTextOrEmpty } from '../paths.ts';
import { SandboxUnavailableError } from '../unavailable.ts';

/** Version 0.4.0 hangs inside a user namespace, and 0.4.1 cannot mount a file over a socket to hide it. */
const OLDEST_BUBBLEWRAP = '0.5';

/** Resolves with the problem if bubblewrap is too old. One that does not run at all fails the probe instead. */
export function checkBubblewrapVersion(bwrap: string): Promise<SandboxUnavailableError | undefined> {
  return new Promise((resolve) => {
    execFile(bwrap, ['--version'], { cwd: '/', env: {}, timeout: 10_000 }, (_, version) => {
      if (!isOlderThan(version, OLDEST_BUBBLEWRAP)) return resolve(undefined);
      resolve(new SandboxUnavailableError(`${version.trim()} is too old.`, `Install ${OLDEST_BUBBLEWRAP} or later.`));
    });
  });
}

const appArmorRemedy = (bwrap: string): string => `AppArmor restricts user namespaces. To let bubblewrap use them, run:
  echo 'abi <abi/4.0>, profile bwrap "${bwrap}" flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap
  sudo apparmor_parser -r /etc/apparmor.d/bwrap`;

const CONTAINER_REMEDY = `Start the container with:
  --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined
That weakens the container's own isolation. If the container is protection enough, use --sandbox off instead.`;

/** Kernel settings that forbid user namespaces when they are 0, with a value that allows them. */
const SWITCHES = { 'kernel.unprivileged_userns_clone': 1, 'user.max_user_namespaces': 15000 };

/** Says how to let bubblewrap create namespaces on the system whose files are under `root`. */
export function namespaceRemedy(bwrap: string, root = ''): string {
  const setting = (name: string): string => readTextOrEmpty(`${root}/proc/sys/${name.replace('.', '/')}`).trim();
  // A container shows the host's settings, which cannot be changed from inside it.
  if (['/.dockerenv', '/run/.containerenv'].some((path) => lstatOf(root + path))) return CONTAINER_REMEDY;
  if (setting('kernel.apparmor_restrict_unprivileged_userns') === '1') return appArmorRemedy(bwrap);
  const [name, value] = Object.entries(SWITCHES).find(([each]) => setting(each) === '0') ?? [];
  if (name) return `User namespaces are turned off. Run: sudo sysctl -w ${name}=${value}`;
  return 'Allow unprivileged user namespaces, or start Helve outside any other sandbox.';
}
