// Packs every package, or those named and what they need: `bun scripts/pack.ts [PACKAGE…] [--out FOLDER]`.
import path from 'node:path';
import { parseArgs } from 'node:util';
import { main } from './packages/run.ts';
import { overridesFor, pack } from './packages/tarballs.ts';
import { ROOT, selectWorkspaces } from './packages/workspaces.ts';

await main(async () => {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { out: { type: 'string' } } });
  const destination = path.resolve(values.out ?? path.join(ROOT, 'dist'));
  const tarballs = await pack(selectWorkspaces(positionals), destination);
  await Bun.write(path.join(destination, 'overrides.json'), `${JSON.stringify(overridesFor(tarballs), null, 2)}\n`);
  for (const { file } of tarballs) console.log(file);
});
