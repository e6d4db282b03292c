// Compiles the single binary: `bun scripts/build.ts [OUTFILE] [--target PLATFORM]`.

import path from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '@helve/core';
import { recordBytecodeOrder } from './build/bytecode-order.ts';
import { HOST, nativeFilesFor, TARGETS, type Target } from './build/platform.ts';
import { pluginsFor } from './build/plugins.ts';
import { main, scratchFolder } from './packages/run.ts';
import { ROOT } from './packages/workspaces.ts';

/**
 * Multiplies the number of runs before the JIT compiles a function. Compiling start-up code takes a third of the
 * start-up time, and the optimizing compilers take several megabytes.
 */
const JIT_THRESHOLD_FACTOR = 32;

function requireTarget(name: string): Target {
  const target = TARGETS.find((each) => each === name);
  if (!target) throw new Error(`Helve cannot be built for ${name}. The targets are: ${TARGETS.join(', ')}.`);
  return target;
}

async function compile(target: Target, outfile: string, bytecodeOrder?: string[]): Promise<void> {
  const native = await nativeFilesFor(target);
  await Bun.build({
    entrypoints: [path.join(ROOT, 'apps/cli/src/main.ts')],
    // The binary may start in an untrusted repository, so it loads no .env or bunfig.toml. Reading package.json runs no
    // code, and is needed to import a custom tool from node_modules.
    compile: {
      outfile,
      ...(native.bun && { target: `bun-${target}`, executablePath: native.bun }),
      autoloadDotenv: false,
      autoloadBunfig: false,
      autoloadPackageJson: true,
      jitPolicy: JIT_THRESHOLD_FACTOR,
      bytecodeOrder,
    },
    format: 'esm',
    bytecode: true,
    splitting: true,
    minify: true,
    define: { 'process.env.NODE_ENV': '"production"' },
    plugins: pluginsFor(native),
  });
}

/** The order only makes the start faster, so a machine that cannot run a first binary still gets a second one. */
async function learnBytecodeOrder(folder: string): Promise<string[] | undefined> {
  try {
    const unordered = path.join(folder, 'helve');
    await compile(requireTarget(HOST), unordered);
    return await recordBytecodeOrder(unordered, folder);
  } catch (error) {
    console.warn(`The binary will start a little slower, because its trial run failed: ${messageOf(error)}`);
    return undefined;
  }
}

await main(async () => {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { target: { type: 'string' } } });
  const target = requireTarget(values.target ?? HOST);
  const name = values.target ? `helve-${target}` : 'helve';
  const outfile = path.resolve(positionals[0] ?? path.join(ROOT, 'apps/cli/dist', name));

  using folder = scratchFolder();
  await compile(target, outfile, await learnBytecodeOrder(folder.path));
  console.log(`Built ${outfile}`);
});
