import { isBuiltin } from 'node:module';
import path from 'node:path';
import { manifestOf, type SourceFile } from './sources.ts';

/** The Helve packages that each may import. The command line may import any. */
const MAY_IMPORT: Record<string, string[]> = {
  core: [],
  system: ['core'],
  policy: ['core'],
  sandbox: ['core', 'system'],
  host: ['core', 'system', 'sandbox'],
  checkpoint: ['core', 'system'],
  model: ['core', 'system'],
  ui: ['core'],
  runtime: ['core', 'system', 'policy', 'host', 'checkpoint'],
  mcp: ['core', 'system', 'runtime'],
  testkit: ['core', 'runtime'],
  pdf: ['core'],
  tool: ['core', 'ui', 'pdf'],
};
/** `core`, `policy` and the tools reach the machine only through what they are given. */
const MACHINE = /^(node:)?(fs|child_process|net|http|https|dgram|cluster)(\/|$)/;
const VIEW_ONLY = /^(@helve\/ui|ink|react)(\/|$)|\/UI\.tsx$/;
/** `tsc` accepts these, and the tests run under Bun, so nothing else would notice them. */
const NEWER_THAN_NODE_20 = /\b(Promise\.(withResolvers|try)|(Object|Map)\.groupBy|Array\.fromAsync|RegExp\.escape)\b/;

export function* importProblems({ folder, file, text, imports }: SourceFile): Generator<string> {
  for (const specifier of imports) {
    const problem = importProblem(folder, file, specifier);
    if (problem) yield `${file} imports ${specifier}: ${problem}`;
  }
  if (!folder.startsWith('packages/')) return;
  if (/\bBun\.\w/.test(text)) yield `${file} uses Bun: packages must run on Node too`;
  const [newer] = NEWER_THAN_NODE_20.exec(text) ?? [];
  if (newer) yield `${file} uses ${newer}, which Node 20 lacks`;
}

function importProblem(folder: string, file: string, specifier: string): string | undefined {
  const name = path.basename(folder);
  const kind = name.startsWith('tool-') ? 'tool' : name;
  if (kind === 'tool' && VIEW_ONLY.test(specifier) && !file.endsWith('.tsx')) return 'only a view may import it';
  if (kind === 'tool' && /^@helve\/[^/]+\//.test(specifier)) return 'a tool uses only public API';
  if (specifier.startsWith('.')) {
    const target = path.join(path.dirname(file), specifier);
    return target.startsWith(`${folder}/`) ? undefined : 'it is outside the package';
  }
  if (['tool', 'policy', 'core'].includes(kind) && MACHINE.test(specifier)) return 'use the context instead';
  if (/^bun(:|$)/.test(specifier)) return kind === 'cli' ? undefined : 'packages must run on Node too';
  if (isBuiltin(specifier)) return undefined;
  const [dependency = ''] = /^(@[^/]+\/)?[^/]+/.exec(specifier) ?? [];
  const [, sibling] = /^@helve\/(.+)/.exec(dependency) ?? [];
  if (sibling && kind !== 'cli' && !MAY_IMPORT[kind]?.includes(sibling)) return 'imports run the other way';
  const { dependencies, devDependencies, peerDependencies } = manifestOf(folder);
  return dependency in { ...dependencies, ...devDependencies, ...peerDependencies }
    ? undefined
    : 'its package.json does not list it';
}
