import path from 'node:path';
import * as core from '@helve/core';
import { attempt } from '@helve/system';

type Exports = Record<string, unknown>;

interface SharedLibrary {
  /** Synchronous where it can be, since `require` cannot wait. */
  load(): Exports | Promise<Exports>;
  /** A second copy would not work beside ours, so one that the tool installed is not used. */
  isSingleton?: true;
}

/** What a user's tool can import with nothing installed. */
const LIBRARIES: Record<string, SharedLibrary> = {
  '@helve/core': { load: () => core },
  // Its CommonJS build is a separate copy. Importing all of ours would stop the bundler from dropping its unused parts.
  zod: { load: () => require('zod') },
  'zod/v4': { load: () => require('zod') },
  '@helve/ui': { load: () => import('@helve/ui'), isSingleton: true },
  ink: { load: () => import('ink'), isSingleton: true },
  react: { load: () => import('react'), isSingleton: true },
  'react/jsx-runtime': { load: () => import('react/jsx-runtime'), isSingleton: true },
  'react/jsx-dev-runtime': {
    // Bun compiles JSX for development, which the binary's production React leaves out.
    load: () => import('react/jsx-runtime').then(({ Fragment, jsx }) => ({ Fragment, jsxDEV: jsx })),
    isSingleton: true,
  },
};

const IS_BINARY = import.meta.dir.startsWith('/$bunfs');
/** These get our copies whatever the project around them has installed, which may well be zod 3. */
const oneFileTools = new Set<string>();
let isInstalled = false;

/** Lets the modules imported from now on use Helve's own libraries. */
export function shareLibraries(oneFileTool?: string): void {
  if (oneFileTool) oneFileTools.add(oneFileTool);
  if (isInstalled) return;
  isInstalled = true;
  Bun.plugin({
    name: 'shared-libraries',
    setup(build) {
      build.onResolve({ filter: new RegExp(`^(${Object.keys(LIBRARIES).join('|')})$`) }, ({ path: name, importer }) => {
        const usesOwnCopy = !LIBRARIES[name]?.isSingleton && !oneFileTools.has(importer);
        const file =
          (usesOwnCopy ? resolveFrom(path.dirname(importer), name) : undefined) ??
          (IS_BINARY ? undefined : resolveFrom(import.meta.dir, name));
        return file ? { path: file } : { path: name, namespace: 'helve' };
      });
      build.onLoad({ filter: /./, namespace: 'helve' }, ({ path: name }) => {
        const asModule = (exports?: Exports) => ({ loader: 'object' as const, exports: { ...exports } });
        const exports = LIBRARIES[name]?.load();
        return exports instanceof Promise ? exports.then(asModule) : asModule(exports);
      });
    },
  });
}

/** The file that `import` would load from this folder, if there is one. */
export function resolveFrom(folder: string, specifier: string): string | undefined {
  return attempt(() => Bun.resolveSync(specifier, folder));
}
