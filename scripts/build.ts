// Compiles the single binary: `bun scripts/build.ts [OUTFILE] [--target PLATFORM]`.

import { createRequire } from 'node:module';
import path from 'node:path';
import { parseArgs } from 'node:util';
import type { BunPlugin } from 'bun';
import { readKit } from '../apps/cli/src/commands/new-tool/kit.ts';
import { HOST, nativeFilesFor, TARGETS } from './build/platform.ts';
import { main } from './packages/run.ts';
import { ROOT } from './packages/workspaces.ts';

/**
 * Multiplies the number of runs before the JIT compiles a function. Compiling start-up code takes a third of the
 * start-up time.
 */
const JIT_THRESHOLD_FACTOR = 8;

/** Ink imports React's developer tools when DEV is set. They are not installed, so the bundler gets a stand-in. */
const withoutDevtools: BunPlugin = {
  name: 'without-devtools',
  setup(build) {
    build.onResolve({ filter: /^react-devtools-core$/ }, ({ path }) => ({ path, namespace: 'absent' }));
    build.onLoad({ filter: /.*/, namespace: 'absent' }, () => ({ contents: 'export default {}', loader: 'js' }));
  },
};

/**
 * Helve loads some libraries with `require`, on first use. The bundler gives a required ES module a chunk of its own,
 * but would put a CommonJS one into the start-up code, so each is wrapped in an ES module.
 */
const withLazyRequires: BunPlugin = {
  name: 'with-lazy-requires',
  setup(build) {
    build.onResolve({ filter: /^(chardet|iconv-lite|picomatch|yaml)$/ }, ({ path, kind, importer }) =>
      kind === 'require-call' && !importer.includes('node_modules') ? { path, namespace: 'lazy' } : undefined,
    );
    build.onLoad({ filter: /.*/, namespace: 'lazy' }, ({ path }) => ({
      contents: `const library = require(${JSON.stringify(Bun.resolveSync(path, ROOT))});
        export { library as 'module.exports' };`,
      loader: 'js',
    }));
  },
};

/** `helve new-tool` copies files from the checkout, so the binary carries them. */
const withKit: BunPlugin = {
  name: 'with-kit',
  setup(build) {
    const contents = `export const readKit = () => (${JSON.stringify(readKit())});`;
    build.onLoad({ filter: /new-tool\/kit\.ts$/ }, () => ({ contents, loader: 'js' }));
  },
};

/** Embeds ripgrep, so that search works on a machine that does not have it. */
const withRipgrep = (rgPath: string): BunPlugin => ({
  name: 'with-ripgrep',
  async setup(build) {
    const name = `rg-${Bun.hash(await Bun.file(rgPath).bytes()).toString(16)}`;
    const contents = `import file from ${JSON.stringify(rgPath)} with { type: 'file' };
      export const embeddedRipgrep = { file, name: '${name}' };`;
    build.onLoad({ filter: /embedded\/ripgrep\.ts$/ }, () => ({ contents, loader: 'js' }));
  },
});

/** The package chooses its native library at run time, where the bundler cannot follow, so the choice is made here. */
const withXattr = (library: string): BunPlugin => ({
  name: 'with-xattr',
  setup(build) {
    const contents = `module.exports = require(${JSON.stringify(library)});`;
    build.onLoad({ filter: /@napi-rs\/xattr\/index\.js$/ }, () => ({ contents, loader: 'js' }));
  },
});

/**
 * The clouds' SDKs use nearly all of Anthropic's, and a shared copy would be loaded whole at every start. They get its
 * CommonJS build, which leaves the default provider a copy without the unused parts.
 */
const withSeparateCloudSdk: BunPlugin = {
  name: 'with-separate-cloud-sdk',
  setup(build) {
    build.onResolve({ filter: /^@anthropic-ai\/(bedrock|vertex)-sdk$/ }, ({ path, importer }) => ({
      path: createRequire(importer).resolve(`${path}/client`),
    }));
  },
};

await main(async () => {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { target: { type: 'string' } } });
  const wanted = values.target ?? HOST;
  const target = TARGETS.find((each) => each === wanted);
  if (!target) throw new Error(`Helve cannot be built for ${wanted}. The targets are: ${TARGETS.join(', ')}.`);
  const name = values.target ? `helve-${target}` : 'helve';
  const outfile = path.resolve(positionals[0] ?? path.join(ROOT, 'apps/cli/dist', name));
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
    },
    format: 'esm',
    bytecode: true,
    splitting: true,
    minify: true,
    define: { 'process.env.NODE_ENV': '"production"' },
    plugins: [
      withKit,
      withLazyRequires,
      withRipgrep(native.ripgrep),
      withXattr(native.xattr),
      withSeparateCloudSdk,
      withoutDevtools,
    ],
  });
  console.log(`Built ${outfile}`);
});
