// Publishes every package, or those named and what they need, dependencies first:
// `bun scripts/publish.ts [PACKAGE…] (--dry-run | --registry URL) [--tag TAG]`.
import { parseArgs } from 'node:util';
import { messageOf } from '@helve/core';
import { main, run, scratchFolder } from './packages/run.ts';
import { pack } from './packages/tarballs.ts';
import { selectWorkspaces, type WorkspacePackage } from './packages/workspaces.ts';

await main(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      'dry-run': { type: 'boolean' },
      registry: { type: 'string' },
      tag: { type: 'string', default: 'latest' },
    },
  });
  const { registry, tag, 'dry-run': isDryRun } = values;
  const workspaces = selectWorkspaces(positionals);
  using scratch = scratchFolder();
  if (isDryRun) {
    for (const { name, version, file } of await pack(workspaces, scratch.path)) {
      console.log(`Would publish ${name}@${version} (${Math.ceil(Bun.file(file).size / 1000)} kB) as ${tag}`);
    }
    return;
  }
  if (!registry) throw new Error('Name the registry with --registry URL, or try it with --dry-run.');

  // A scope's registry in .npmrc would win over --registry alone.
  const npm = (...args: string[]): Promise<string> =>
    run(['npm', ...args, `--registry=${registry}`, `--@helve:registry=${registry}`], scratch.path);
  await npm('whoami', '--fetch-retries=0').catch((error) => {
    const code = /^npm \S+ code (\S+)/m.exec(messageOf(error))?.[1];
    // Some registries do not implement this request.
    if (code === 'E404') return;
    if (code !== 'ENEEDAUTH' && code !== 'E401') throw error;
    throw new Error(`You are not logged in to ${registry}. Run \`npm login --registry ${registry}\` first.`);
  });

  // Published versions are skipped, so that an interrupted run can be repeated.
  const pending: WorkspacePackage[] = [];
  for (const workspace of workspaces) {
    const release = `${workspace.name}@${workspace.version}`;
    if ((await npm('view', release, 'version').catch(() => '')).trim()) console.log(`Already published: ${release}`);
    else pending.push(workspace);
  }
  if (pending.length === 0) return;
  // All are packed before any is sent, so that a broken build publishes nothing.
  for (const { name, version, file } of await pack(pending, scratch.path)) {
    await npm('publish', file, '--access=public', `--tag=${tag}`);
    console.log(`Published ${name}@${version}`);
  }
});
