// Publishes every package, or those named and what they depend on, dependencies first:
// `bun scripts/publish.ts [PACKAGE…] (--dry-run | --registry URL) [--tag TAG]`.
import { parseArgs } from 'node:util';
import { main, run, scratchFolder } from './packages/run.ts';
import { pack } from './packages/tarballs.ts';
import { selectWorkspaces } from './packages/workspaces.ts';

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
  if (!registry && !isDryRun) throw new Error('Name the registry with --registry URL, or try it with --dry-run.');

  using scratch = scratchFolder();
  // All are packed before any is sent, so that a broken build publishes nothing.
  for (const { name, version, file } of await pack(selectWorkspaces(positionals), scratch.path)) {
    const release = `${name}@${version}`;
    if (isDryRun) {
      console.log(`Would publish ${release} (${Math.ceil(Bun.file(file).size / 1000)} kB) as ${tag}`);
      continue;
    }
    // A scope's registry in .npmrc would win over --registry alone.
    const target = [`--registry=${registry}`, `--@helve:registry=${registry}`];
    // Published versions are skipped, so that an interrupted run can be repeated.
    if ((await run(['npm', 'view', release, 'version', ...target], scratch.path).catch(() => '')).trim()) {
      console.log(`Already published: ${release}`);
      continue;
    }
    await run(['npm', 'publish', file, '--access=public', `--tag=${tag}`, ...target], scratch.path);
    console.log(`Published ${release}`);
  }
});
