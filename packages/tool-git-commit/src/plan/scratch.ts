import { type ToolContext, ToolError } from '@helve/core';
import type { Git } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';

const MAX_INDEX_BYTES = 2 ** 30;

/** A private copy of the index, and a private object store. The user's index is only read. */
interface ScratchIndex {
  indexFile: string;
  /** Uses the private index, and writes objects to the repository. */
  staging: Git;
  /** Uses the private index and the private object store, so it does not change the repository. */
  isolatedGit: Git;
  remove(): Promise<void>;
}

export async function createScratchIndex(repository: Repository, context: ToolContext): Promise<ScratchIndex> {
  const { git, gitDir, objectsDir } = repository;
  const folder = `${context.tempDir}/commit-${crypto.randomUUID()}`;
  const indexFile = `${folder}/index`;
  const staging = git.with({ env: { GIT_INDEX_FILE: indexFile }, config: { 'core.splitIndex': 'false' } });
  const isolatedGit = staging.with({
    env: { GIT_OBJECT_DIRECTORY: `${folder}/objects` },
    config: { 'lfs.storage': `${folder}/lfs`, 'core.looseCompression': '0' },
  });
  await context.files.write(`${folder}/objects/info/alternates`, `${objectsDir}\n`);

  // The git directory can be outside the workspace, so the index is copied through git, as a blob.
  const { ok, stdout, stderr } = await isolatedGit.attempt(['hash-object', '-w', '--no-filters', `${gitDir}/index`]);
  if (ok) {
    const index = await isolatedGit.bytes(['cat-file', 'blob', stdout.toString().trim()], {
      maxBytes: MAX_INDEX_BYTES,
    });
    await context.files.write(indexFile, index);
  } else if (!/(could not|cannot) open .* No such file/i.test(stderr)) {
    throw new ToolError(`The index could not be copied, so nothing was committed:\n${stderr}`);
  }

  async function remove(): Promise<void> {
    // If a rule denies `rm`, the folder is removed when the runtime closes.
    await context.processes.capture(['rm', '-rf', folder], { uninterruptible: true }).catch(() => {});
  }
  return { indexFile, staging, isolatedGit, remove };
}
