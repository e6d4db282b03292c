import { type ToolContext, ToolError } from '@helve/core';
import type { Git } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';

const LARGEST_INDEX = 2 ** 30;

/** A private copy of the index, and a private store for objects. The user's own index is only ever read. */
interface Scratch {
  indexFile: string;
  /** Git with the private index. What it stores goes into the repository. */
  staging: Git;
  /** Git with the private index and the private store: it leaves no trace in the repository. */
  rehearsal: Git;
  remove(): Promise<void>;
}

export async function createScratch(repository: Repository, context: ToolContext): Promise<Scratch> {
  const { git, gitDir, objectsDir } = repository;
  const folder = `${context.tempDir}/commit-${crypto.randomUUID()}`;
  const indexFile = `${folder}/index`;
  const staging = git.with({ env: { GIT_INDEX_FILE: indexFile }, config: { 'core.splitIndex': 'false' } });
  const rehearsal = staging.with({
    env: { GIT_OBJECT_DIRECTORY: `${folder}/objects` },
    config: { 'lfs.storage': `${folder}/lfs`, 'core.looseCompression': '0' },
  });
  await context.files.write(`${folder}/objects/info/alternates`, `${objectsDir}\n`);

  // Git's folder can lie outside the workspace, so the index is read through git: stored as a blob, then printed.
  const { ok, stdout, stderr } = await rehearsal.attempt(['hash-object', '-w', '--no-filters', `${gitDir}/index`]);
  if (ok) {
    const index = await rehearsal.bytes(['cat-file', 'blob', stdout.toString().trim()], { maxBytes: LARGEST_INDEX });
    await context.files.write(indexFile, index);
  } else if (!/could not open .* No such file/.test(stderr)) {
    throw new ToolError(`The index could not be copied, so nothing was committed:\n${stderr}`);
  }

  async function remove(): Promise<void> {
    // If a rule forbids `rm`, the folder goes when the runtime ends.
    await context.processes.capture(['rm', '-rf', folder], { uninterruptible: true }).catch(() => {});
  }
  return { indexFile, staging, rehearsal, remove };
}
