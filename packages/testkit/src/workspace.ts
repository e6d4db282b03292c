import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export interface WorkspaceOptions {
  /** Files to start with, by their path in the workspace. */
  files?: Record<string, string | Uint8Array>;
  /** Make it a git repository on the branch `work`, with `files` (if any) as its first commit. */
  git?: boolean;
}

/** A scratch project, with a scratch home folder beside it. */
export interface Workspace extends Disposable {
  readonly dir: string;
  readonly home: string;
  /** A clean environment: the PATH, the scratch home, and no key. Add to it as needed. */
  readonly env: Record<string, string>;
  path(file: string): string;
  /** Creates folders as needed. */
  write(file: string, content: string | Uint8Array, mode?: number): void;
  read(file: string): string;
  bytes(file: string): Buffer;
  exists(file: string): boolean;
  /**
   * Runs git without the sandbox or safety options, and returns its output without the final newline. Throws if it
   * fails.
   */
  git(...args: string[]): string;
  /** Like `git`, but runs a bash command. */
  sh(command: string): string;
  remove(): void;
}

const GIT_CONFIG = '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = work\n';

/**
 * @example
 * using workspace = createWorkspace({ files: { 'a.txt': 'a\n' }, git: true });
 */
export function createWorkspace({ files = {}, git = false }: WorkspaceOptions = {}): Workspace {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'helve-test-')));
  const [dir, home] = [path.join(root, 'project'), path.join(root, 'home')];
  for (const folder of [dir, home]) fs.mkdirSync(folder);
  fs.writeFileSync(path.join(home, '.gitconfig'), GIT_CONFIG);

  const env = { PATH: process.env.PATH ?? '/usr/bin:/bin', HOME: home, LANG: 'C.UTF-8', GIT_CONFIG_NOSYSTEM: '1' };
  const resolve = (file: string): string => path.resolve(dir, file);
  const output = (program: string, args: string[]): string =>
    execFileSync(program, args, { cwd: dir, env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 28 }).trimEnd();
  const remove = (): void => removeTree(root);

  const workspace: Workspace = {
    dir,
    home,
    env,
    path: resolve,
    write(file, content, mode) {
      fs.mkdirSync(path.dirname(resolve(file)), { recursive: true });
      fs.writeFileSync(resolve(file), content);
      if (mode !== undefined) fs.chmodSync(resolve(file), mode);
    },
    read: (file) => fs.readFileSync(resolve(file), 'utf8'),
    bytes: (file) => fs.readFileSync(resolve(file)),
    exists: (file) => fs.existsSync(resolve(file)),
    git: (...args) => output('git', args),
    sh: (command) => output('bash', ['-c', command]),
    remove,
    [Symbol.dispose]: remove,
  };

  for (const [file, content] of Object.entries(files)) workspace.write(file, content);
  if (git) workspace.git('init', '-q');
  if (git && Object.keys(files).length) workspace.sh("git add . && git commit -qm 'Add the first files'");
  return workspace;
}

function removeTree(root: string): void {
  const options = { recursive: true, force: true, maxRetries: 3 };
  try {
    fs.rmSync(root, options);
  } catch {
    // A test may have removed a folder's permissions, and then only root can empty it.
    spawnSync('chmod', ['-R', 'u+rwX', root]);
    fs.rmSync(root, options);
  }
}
