import { type Files, type Manifest, readKit } from './kit.ts';

export interface Names {
  /** `WordCount` */
  tool: string;
  /** `word-count` */
  slug: string;
}

const TSCONFIG = {
  compilerOptions: {
    target: 'ES2023',
    module: 'Preserve',
    jsx: 'react-jsx',
    types: ['bun-types'],
    strict: true,
    skipLibCheck: true,
    declaration: true,
    rewriteRelativeImportExtensions: true,
    rootDir: 'src',
    outDir: 'dist',
  },
  include: ['src'],
};

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
const tarballOf = (name: string): string => `vendor/${name.slice(1).replace('/', '-')}.tgz`;

/** Every file of a new tool's package, by its path. */
export async function scaffold(names: Names): Promise<Record<string, string | Uint8Array>> {
  const { template, packages } = readKit();
  const camel = names.tool.charAt(0).toLowerCase() + names.tool.slice(1);
  const rename = (text: string): string =>
    text.replace(/helve-tool-sample|[Ss]ample/g, (word) =>
      word === 'Sample' ? names.tool : word === 'sample' ? camel : `helve-tool-${names.slug}`,
    );
  const tarballs = Object.entries(packages).map(async ([name, files]) => [tarballOf(name), await archive(files)]);
  return {
    ...Object.fromEntries(Object.entries(template).map(([file, text]) => [file, rename(text)])),
    ...Object.fromEntries(await Promise.all(tarballs)),
    'package.json': json(manifestFor(names, packages)),
    'tsconfig.json': json(TSCONFIG),
    'bunfig.toml':
      '[install]\n# Before `bun install`, Bun would look for the vendored packages in a registry.\nauto = "disable"\n',
    '.gitignore': 'node_modules\ndist\n/*.tgz\n',
  };
}

function archive(files: Files): Promise<Uint8Array> {
  const entries = Object.entries(files).map(([file, text]) => [`package/${file}`, text]);
  return new Bun.Archive(Object.fromEntries(entries), { compress: 'gzip' }).bytes();
}

function manifestFor({ tool, slug }: Names, packages: Record<string, Files>): object {
  const manifestOf = (name: string): Manifest => JSON.parse(packages[name]?.['package.json'] ?? '');
  const { version, dependencies } = manifestOf('@helve/core');
  const { peerDependencies = {} } = manifestOf('@helve/ui');
  const vendored = Object.fromEntries(Object.keys(packages).map((name) => [name, `file:${tarballOf(name)}`]));
  const entry = (name: string): object => ({ types: `./dist/${name}.d.ts`, default: `./dist/${name}.js` });
  return {
    name: `helve-tool-${slug}`,
    version: '0.1.0',
    description: `${tool}, a tool for Helve.`,
    type: 'module',
    files: ['dist'],
    exports: { '.': entry('main'), './ui': entry('UI') },
    scripts: { test: 'bun test', build: 'tsc', prepack: 'tsc' },
    dependencies: { zod: dependencies?.zod },
    peerDependencies: { '@helve/core': `^${version}`, '@helve/ui': `^${version}`, ...peerDependencies },
    peerDependenciesMeta: Object.fromEntries(Object.keys(peerDependencies).map((name) => [name, { optional: true }])),
    devDependencies: {
      // They bind only here: whoever installs this tool gets the ranges above.
      ...vendored,
      '@types/react': '^19.0.0',
      'bun-types': '^1.4.0',
      ...peerDependencies,
      typescript: '^7.0.0',
    },
    // Bun would look for a tarball's own dependencies in the registry. npm does not, and it would refuse `overrides`.
    resolutions: vendored,
  };
}
