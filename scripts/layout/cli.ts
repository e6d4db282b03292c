import path from 'node:path';
import { localImportsOf, type SourceFile } from './sources.ts';

const SOURCE_FOLDER = 'apps/cli/src';
/** Each entry may import only the entries after it. Nothing else may be in the source folder. */
const LAYERS = ['main.ts', 'commands', 'frontends', 'setup', 'agent', 'tools.ts'];
const PROVIDER_SDK = /^(@anthropic-ai|@ai-sdk)\/|^(ai|openai)(\/|$)/;
/** The agent is embedded in other programs, so it must not read or change the state of the process. */
const PROCESS_STATE = /\bprocess\.(env|argv|exit|on|once|chdir|cwd|stdin|stdout|stderr)\b|\bconsole\.\w/;
const COMMENT_LINE = /^\s*(\/\/|\/?\*).*$/gm;

const partsOf = (file: string): string[] => path.relative(SOURCE_FOLDER, file).split('/');

export function* cliProblems(source: SourceFile): Generator<string> {
  const { file, text, imports } = source;
  const [layer = '', frontend] = partsOf(file);
  if (!LAYERS.includes(layer)) yield `${file} belongs in one of ${LAYERS.join(', ')}`;

  for (const imported of localImportsOf(source).filter((each) => each.startsWith(SOURCE_FOLDER))) {
    const [importedLayer = '', importedFrontend, inFrontend] = partsOf(imported);
    if (LAYERS.indexOf(importedLayer) < LAYERS.indexOf(layer))
      yield `${file} imports ${imported}: imports run the other way`;
    if (layer === 'frontends' && importedLayer === layer && inFrontend && importedFrontend !== frontend)
      yield `${file} imports ${imported}: front ends do not import each other`;
  }
  const sdk = imports.find((specifier) => PROVIDER_SDK.test(specifier));
  if (sdk) yield `${file} imports ${sdk}: use the types of @helve/model`;
  const [use] = (layer === 'agent' && PROCESS_STATE.exec(text.replace(COMMENT_LINE, ''))) || [];
  if (use) yield `${file} uses ${use}: pass it in through the agent's configuration`;
}
