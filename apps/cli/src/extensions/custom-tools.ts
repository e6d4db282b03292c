import type { Tool } from '@helve/core';
import { isTool, messageOf } from '@helve/core/internal';
import type { ToolView } from '@helve/ui';
import { contain } from './contain.ts';
import { lendLibraries } from './lend.ts';
import { locate, toolsIn } from './tool-modules.ts';

export interface ToolSources {
  /** They hold one-file tools and tool packages, and need not exist. */
  folders: string[];
  /** Paths and package names. */
  modules: string[];
  cwd: string;
  /** Also import each package's `./ui`, and Ink with it. */
  withViews?: boolean;
}

export interface CustomTool {
  tool: Tool & { view?: ToolView };
  file: string;
}

type NamedView = [exported: string, view: ToolView];

const LOAD_DEADLINE_MS = 10_000;

/** Imports the user's own tools. A module that fails is named in `problems`, and costs only itself. */
export async function loadCustomTools(sources: ToolSources): Promise<{ tools: CustomTool[]; problems: string[] }> {
  const problems: string[] = [];
  const attempt = async <Item>(source: string, work: () => Item[] | Promise<Item[]>): Promise<Item[]> => {
    try {
      return await work();
    } catch (error) {
      problems.push(`Could not load ${source}: ${describe(error)}`);
      return [];
    }
  };
  const listed = await Promise.all(sources.folders.map((folder) => attempt(folder, () => toolsIn(folder))));
  const load = async (source: string): Promise<CustomTool[]> => {
    const { main, view, isOneFile } = locate(source, sources.cwd);
    lendLibraries(isOneFile && main);
    const tools = [...new Set(Object.values(await importInTime(main)).flat())].filter(isTool);
    if (tools.length === 0) throw new Error('It exports no tool. Export what buildTool returns.');
    const views = view && sources.withViews ? await attempt(view, () => viewsIn(view)) : [];
    return tools.map((tool) => ({
      file: main,
      tool: Object.assign(tool, { view: viewOf(tool, views, tools.length) }),
    }));
  };
  const loaded = await contain(
    () => Promise.all([...listed.flat(), ...sources.modules].map((source) => attempt(source, () => load(source)))),
    (error) =>
      problems.push(`A tool left an error unhandled as it loaded: ${(error instanceof Error && error.stack) || error}`),
  );
  // A module that two sources name is no clash.
  return { tools: [...new Map(loaded.flat().map((each) => [each.tool, each])).values()], problems };
}

async function viewsIn(file: string): Promise<NamedView[]> {
  return Object.entries(await importInTime(file)).filter((entry): entry is NamedView => 'subject' in Object(entry[1]));
}

/** Where a package has several tools, each one's view is named for it: `wordCountView` for `WordCount`. */
function viewOf({ name }: Tool, views: NamedView[], toolCount: number): ToolView | undefined {
  const bare = (text: string): string => text.replace(/[_-]/g, '').toLowerCase();
  return views.find(([exported]) => toolCount === 1 || bare(exported) === bare(`${name}View`))?.[1];
}

async function importInTime(file: string): Promise<Record<string, unknown>> {
  const { promise: late, reject } = Promise.withResolvers<never>();
  const timer = setTimeout(
    reject,
    LOAD_DEADLINE_MS,
    new Error(`It was still loading after ${LOAD_DEADLINE_MS / 1000} s.`),
  );
  return Promise.race([import(file), late]).finally(() => clearTimeout(timer));
}

function describe(error: unknown): string {
  if (error instanceof AggregateError) return describe(error.errors[0]);
  const position = error instanceof BuildMessage ? error.position : null;
  return position ? `${messageOf(error)} (${position.file}:${position.line})` : messageOf(error);
}
