import { createRequire } from 'node:module';
import type { BunPlugin } from 'bun';
import { readKit } from '../../apps/cli/src/commands/new-tool/kit.ts';
import { toJsonSchema } from '../../packages/core/src/schema.ts';
import { ROOT } from '../packages/workspaces.ts';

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

/** Converting the built-in tools' schemas to JSON Schema would take a tenth of the start, so it is done here. */
const withConvertedSchemas: BunPlugin = {
  name: 'with-converted-schemas',
  setup(build) {
    build.onLoad({ filter: /packages\/tool-[\w-]+\/src\/types\.ts$/ }, async ({ path }) => {
      const { inputSchema } = await import(path);
      const contents = `${await Bun.file(path).text()}
        import { conversions } from ${JSON.stringify(`${ROOT}/packages/core/src/schema.ts`)};
        conversions.set(inputSchema, ${JSON.stringify(toJsonSchema(path, inputSchema))});`;
      return { contents, loader: 'ts' };
    });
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

export const pluginsFor = ({ ripgrep, xattr }: { ripgrep: string; xattr: string }): BunPlugin[] => [
  withConvertedSchemas,
  withKit,
  withLazyRequires,
  withRipgrep(ripgrep),
  withXattr(xattr),
  withSeparateCloudSdk,
  withoutDevtools,
];
