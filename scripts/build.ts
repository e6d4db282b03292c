// Compiles the single binary: `bun scripts/build.ts [OUTFILE] [--target PLATFORM]`.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { recordBytecodeOrder } from './build/bytecode-order.ts';
import { HOST, nativeFilesFor, TARGETS, type Target } from './build/platform.ts';
import { pluginsFor } from './build/plugins.ts';
import { main } from './packages/run.ts';
import { ROOT } from './packages/workspaces.ts';

/**
 * Multiplies the number of runs before the JIT compiles a function. Compiling start-up code takes a third of the
 * start-up time.
 */
const JIT_THRESHOLD_FACTOR = 8;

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

await main(async () => {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { target: { type: 'string' } } });
  const target = requireTarget(values.target ?? HOST);
  const name = values.target ? `helve-${target}` : 'helve';
  const outfile = path.resolve(positionals[0] ?? path.join(ROOT, 'apps/cli/dist', name));

  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'helve-build-'));
  try {
    const unordered = path.join(folder, 'helve');
    await compile(requireTarget(HOST), unordered);
    await compile(target, outfile, await recordBytecodeOrder(unordered, folder));
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
  console.log(`Built ${outfile}`);
});
