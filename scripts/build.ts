// Compiles the single binary: `bun scripts/build.ts [OUTFILE]`.

import { createRequire } from 'node:module';
import path from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import type { BunPlugin } from 'bun';
import { readKit } from '../apps/cli/src/commands/new-tool/kit.ts';
import { ROOT } from './packages/workspaces.ts';

const outfile = path.resolve(process.argv[2] ?? path.join(ROOT, 'apps/cli/dist/helve'));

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

/** `helve new-tool` copies files from the checkout, so the binary carries them. */
const withKit: BunPlugin = {
  name: 'with-kit',
  setup(build) {
    const contents = `export const readKit = () => (${JSON.stringify(readKit())});`;
    build.onLoad({ filter: /new-tool\/kit\.ts$/ }, () => ({ contents, loader: 'js' }));
  },
};

/** Embeds ripgrep, so that search works on a machine that does not have it. */
const withRipgrep: BunPlugin = {
  name: 'with-ripgrep',
  async setup(build) {
    const name = `rg-${Bun.hash(await Bun.file(rgPath).bytes()).toString(16)}`;
    const contents = `import file from ${JSON.stringify(rgPath)} with { type: 'file' };
      export const embeddedRipgrep = { file, name: '${name}' };`;
    build.onLoad({ filter: /embedded\/ripgrep\.ts$/ }, () => ({ contents, loader: 'js' }));
  },
};

/** The package chooses its native library at run time, where the bundler cannot follow, so the choice is made here. */
const withXattr: BunPlugin = {
  name: 'with-xattr',
  setup(build) {
    const platform = `${process.platform}-${process.arch}${process.platform === 'linux' ? '-gnu' : ''}`;
    const contents = `module.exports = require('@napi-rs/xattr-${platform}');`;
    build.onLoad({ filter: /@napi-rs\/xattr\/index\.js$/ }, () => ({ contents, loader: 'js' }));
  },
};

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

await Bun.build({
  entrypoints: [path.join(ROOT, 'apps/cli/src/main.ts')],
  // The binary may start in an untrusted repository, so it loads no .env or bunfig.toml. Reading package.json runs no
  // code, and is needed to import a custom tool from node_modules.
  compile: {
    outfile,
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
  plugins: [withKit, withRipgrep, withXattr, withSeparateCloudSdk, withoutDevtools],
});
console.log(`Built ${outfile}`);
