// Compiles the single binary: `bun scripts/build.ts [OUTFILE]`.

import path from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import type { BunPlugin } from 'bun';
import { readKit } from '../apps/cli/src/commands/new-tool/kit.ts';
import { ROOT } from './packages/workspaces.ts';

const outfile = path.resolve(process.argv[2] ?? path.join(ROOT, 'apps/cli/dist/helve'));

/** Code must run this many times more often than usual to be compiled. Compiling start-up code costs a third of the start. */
const JIT_PATIENCE = 8;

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

/** Copied to another machine, the binary must still search. */
const withRipgrep: BunPlugin = {
  name: 'with-ripgrep',
  async setup(build) {
    const name = `rg-${Bun.hash(await Bun.file(rgPath).bytes()).toString(16)}`;
    const contents = `import file from ${JSON.stringify(rgPath)} with { type: 'file' };
      export const embeddedRipgrep = { file, name: '${name}' };`;
    build.onLoad({ filter: /embedded\/ripgrep\.ts$/ }, () => ({ contents, loader: 'js' }));
  },
};

await Bun.build({
  entrypoints: [path.join(ROOT, 'apps/cli/src/main.ts')],
  // The folder that the binary starts in may be a stranger's repository. A package.json runs nothing, and without
  // reading it the binary could not import a user's tool from node_modules.
  compile: {
    outfile,
    autoloadDotenv: false,
    autoloadBunfig: false,
    autoloadPackageJson: true,
    jitPolicy: JIT_PATIENCE,
  },
  format: 'esm',
  bytecode: true,
  splitting: true,
  minify: true,
  define: { 'process.env.NODE_ENV': '"production"' },
  plugins: [withKit, withRipgrep, withoutDevtools],
});
console.log(`Built ${outfile}`);
