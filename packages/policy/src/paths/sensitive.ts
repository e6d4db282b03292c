// Lists the files that contain secrets, and the protected files that make other programs run code.

import { basename } from 'node:path';
import { isWithin } from '@helve/core/guard';

const ENV_FILE = /^\.env(\..+)?$|.\.env$|^\.envrc$|^\.dev\.vars$/;
const ENV_TEMPLATE = /(^|[._-])(example|sample|template|tmpl|dist|defaults?|schema)($|\.)|\.([cm]?[jt]s|md)$/;
const KEY_FILES = [
  /^id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]+)?$/,
  /\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate)$/,
  /^\.?secrets\.(json|ya?ml|toml)$/,
  /^([._]netrc|\.pgpass|\.git-credentials|\.pypirc|\.htpasswd|\.vault-token)$/,
  /^(\.?credentials|service[-_]account([-_]key)?|client_secret[\w.-]*)\.json$/,
];

/**
 * These are credential stores too, unless `sandbox.network` is `true`: builds that use that setting rely on them to log
 * in to a private registry.
 */
export const REGISTRY_SETTINGS = [
  '.config/pnpm/rc',
  '.yarnrc',
  '.yarnrc.yml',
  '.bunfig.toml',
  '.pip/pip.conf',
  '.config/pip/pip.conf',
  '.config/uv/uv.toml',
  '.bundle/config',
  '.m2/settings.xml',
  '.m2/settings-security.xml',
  '.gradle/gradle.properties',
];

/** These paths are relative to the home folder. */
export const CREDENTIAL_STORES = [
  '.ssh',
  '.gnupg',
  '.aws',
  '.azure',
  '.kube',
  '.oci',
  '.docker/config.json',
  '.netrc',
  '.npmrc',
  '.pypirc',
  '.pgpass',
  '.git-credentials',
  '.vault-token',
  '.password-store',
  '.cargo/credentials',
  '.cargo/credentials.toml',
  '.gem/credentials',
  '.terraform.d/credentials.tfrc.json',
  '.cache/huggingface/token',
  '.config/gcloud',
  '.config/gh',
  '.config/glab-cli',
  '.config/git/credentials',
  '.config/helve',
  '.local/share/helve',
  '.config/op',
  '.config/rclone',
  '.local/share/keyrings',
  'Library/Keychains',
  '.claude.json',
  '.claude/.credentials.json',
  '.codex/auth.json',
  '.bash_history',
  '.zsh_history',
];

/** These match in any folder. A protected folder includes everything under it. */
const PROTECTED = [
  /\/\.git(\/(modules\/.+|worktrees\/[^/]+))?\/(hooks(\/|$)|(config|config\.worktree|commondir|info\/attributes)$)/,
  /\/(\.git|\.gitconfig|\.envrc|\.mcp\.json)$/,
  /\/\.(helve|claude|agents|husky|githooks)(\/|$)/,
  /\/\.ssh\/(authorized_keys|rc)$/,
  /\/\.config\/(git|fish|helve)(\/|$)/,
  /\/\.(bashrc|bash_(profile|login|logout|aliases)|profile|zshrc|zshenv|zprofile|zlogin|zlogout|kshrc|cshrc|tcshrc)$/,
];

/** Names are compared case-insensitively, as on macOS. */
export function hasSecretName(path: string): boolean {
  const name = basename(path).toLowerCase();
  return ENV_FILE.test(name) ? !ENV_TEMPLATE.test(name) : KEY_FILES.some((pattern) => pattern.test(name));
}

export function isProtected(path: string, workspace: string): boolean {
  // Match only the part inside the workspace. Otherwise every file of a worktree under `.claude/` would be protected.
  const inner = path !== workspace && isWithin(path, workspace) ? path.slice(workspace.length) : path;
  return PROTECTED.some((pattern) => pattern.test(inner.toLowerCase()));
}
