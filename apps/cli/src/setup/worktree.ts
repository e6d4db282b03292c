import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '@helve/core';
import { findRepository, type Repository, repositoryAt, runGitOrThrow } from '@helve/system';
import { UserError } from '../agent/errors.ts';
import { staysWithin } from '../agent/project.ts';
import { LOCAL_SETTINGS } from './settings/project.ts';
import { readTrusted, relocate, storeTrusted } from './settings/trust.ts';
import { UsageError } from './usage-error.ts';

/** Valid as both a folder's name and a branch's, and never an option. */
const NAME = /^(?!HEAD$|.*\.\.|.*\.(lock)?$)\w[\w.-]{0,99}$/;
const LOCAL_FILES = [LOCAL_SETTINGS, '.helve/.gitignore', '.claude/settings.local.json'];

type Report = (text: string) => void;

/**
 * Creates or reuses the worktree of this name, and returns the folder in it that corresponds to `workspace`. It is
 * beside the checkout, so that the checkout's status, searches and checkpoints do not include it.
 */
export async function enterWorktree(name: string, workspace: string, onNotice: Report): Promise<string> {
  if (!NAME.test(name)) {
    throw new UsageError(
      `--worktree: ${JSON.stringify(name)} cannot name both a folder and a branch. Use up to 100 letters, digits, _, - or single dots, as in fix-login.`,
    );
  }
  const repository = findRepository(workspace);
  if (!repository)
    throw new UserError(`--worktree needs a git repository, and ${workspace} is not in one. Run git init.`);
  const top = path.join(worktreesFolderOf(repository), name);
  const isNew = !fs.existsSync(top);
  if (isNew) await create(name, top, repository, onNotice);
  else if (repositoryAt(top)?.commonDir !== repository.commonDir) {
    throw new UserError(
      `${top} exists, but is not a worktree of this repository. Choose another name. If you moved the project, run git worktree repair with that path.`,
    );
  }

  const folder = path.join(top, path.relative(repository.top, workspace));
  if (!fs.existsSync(folder) || (folder !== top && !staysWithin(top, folder))) {
    throw new UserError(`${folder} is not a folder of the worktree. Start Helve at the top of the repository.`);
  }
  const target = fs.realpathSync(folder);
  if (readTrusted(target) === undefined) inheritSettings(workspace, target);
  return target;
}

/** A name means the same worktree whether Helve starts in the main checkout or in another worktree. */
function worktreesFolderOf({ top, commonDir }: Repository): string {
  return `${path.basename(commonDir) === '.git' ? path.dirname(commonDir) : top}.worktrees`;
}

async function create(name: string, top: string, repository: Repository, onNotice: Report): Promise<void> {
  const search = { env: process.env, writableFolders: [repository.top, path.dirname(top)] };
  const git = (cwd: string, ...args: string[]): Promise<string> => runGitOrThrow(args, cwd, search, { timeout: 0 });
  const lookUp = (revision: string): Promise<string> =>
    git(repository.top, 'rev-list', '-1', '--ignore-missing', revision, '--');
  try {
    if (!(await lookUp('HEAD'))) throw new Error('the repository has no commits. Make the first one');
    if (await lookUp(`refs/heads/${name}`)) {
      throw new Error(`the branch ${name} already exists. Choose another name, or delete the branch`);
    }
    // The checkout is a separate step, because the config can define a filter for the new branch or folder only.
    await git(repository.top, 'worktree', 'add', '--quiet', '--no-checkout', '-b', name, '--', top, 'HEAD');
    await git(top, 'reset', '--hard', '--quiet', '--no-recurse-submodules').catch(async (error) => {
      await git(repository.top, 'worktree', 'remove', '--force', '--', top);
      await git(repository.top, 'update-ref', '-d', `refs/heads/${name}`);
      throw error;
    });
  } catch (error) {
    throw new UserError(`The worktree ${name} cannot be created: ${messageOf(error).replace(/\.$/, '')}.`);
  }
  onNotice(`Created the worktree ${top}, on the new branch ${name}.`);
  const filtered = await git(top, 'grep', '-l', 'filter=', '--', ':(glob)**/.gitattributes').catch(() => '');
  if (filtered)
    onNotice('Filters such as Git LFS were not run. To get those files, run git lfs pull or the like there.');
}

/** Trust covers only entries that are exactly what the user confirmed, so a branch's other settings are asked about. */
function inheritSettings(from: string, to: string): void {
  for (const file of LOCAL_FILES) {
    const [source, target] = [path.join(from, file), path.join(to, file)];
    if (!fs.existsSync(source) || !staysWithin(from, source)) continue;
    if (!fs.lstatSync(path.dirname(target), { throwIfNoEntry: false })) fs.mkdirSync(path.dirname(target));
    // The branch can hold a link here, which must not be written through.
    const isFree = fs.lstatSync(path.dirname(target)).isDirectory() && !fs.lstatSync(target, { throwIfNoEntry: false });
    if (isFree) fs.copyFileSync(source, target);
  }
  const trusted = readTrusted(from);
  if (trusted) storeTrusted(to, relocate(trusted, from, to));
}
