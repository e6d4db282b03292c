// Compiles the single binary: `bun scripts/build.ts [OUTFILE]`.
import path from 'node:path';
import type { BunPlugin } from 'bun';

const root = path.resolve(import.meta.dir, '..');
const outfile = path.resolve(process.argv[2] ?? path.join(root, 'apps/cli/dist/helve'));

/** Ink imports React's developer tools when DEV is set. They are not installed, so the bundler gets a stand-in. */
const withoutDevtools: BunPlugin = {
  name: 'without-devtools',
  setup(build) {
    build.onResolve({ filter: /^react-devtools-core$/ }, ({ path }) => ({ path, namespace: 'absent' }));
    build.onLoad({ filter: /.*/, namespace: 'absent' }, () => ({ contents: 'export default {}', loader: 'js' }));
  },
};

await Bun.build({
  entrypoints: [path.join(root, 'apps/cli/src/main.ts')],
  // The folder that the binary starts in may be a stranger's repository.
  compile: { outfile, autoloadDotenv: false, autoloadBunfig: false },
  format: 'esm',
  bytecode: true,
  splitting: true,
  minify: true,
  define: { 'process.env.NODE_ENV': '"production"' },
  plugins: [withoutDevtools],
});
console.log(`Built ${outfile}`);
