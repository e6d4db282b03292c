import type { Tool } from '@helve/core';
import { isTool, messageOf } from '@helve/core/internal';
import { reserveStdout } from '@helve/mcp';
import type { ToolView } from '@helve/ui';
import { lendLibraries } from './lend.ts';
import { locate, type ToolModule, toolsIn } from './tool-modules.ts';

export interface ToolSources {
  /** They hold one-file tools and tool packages, and need not exist. */
  folders: string[];
  /** Paths and package names. */
  modules: string[];
  cwd: string;
}

export interface CustomTool {
  tool: Tool;
  file: string;
  /** Imports the view from its package's `./ui`, and Ink with it. Rejects if that module is broken. */
  loadView?(): Promise<ToolView | undefined>;
}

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
  // What a module prints as it loads must not end up in JSON output or in the MCP stream.
  const stdout = reserveStdout();
  const loaded = await Promise.all(
    [...listed.flat(), ...sources.modules].map((source) => attempt(source, () => load(locate(source, sources.cwd)))),
  );
  stdout.release();
  // A tool that is exported twice, or named by two sources, is no clash.
  return { tools: [...new Map(loaded.flat().map((each) => [each.tool, each])).values()], problems };
}

async function load({ main, view, isOneFile }: ToolModule): Promise<CustomTool[]> {
  lendLibraries(isOneFile && main);
  const tools = [...new Set(Object.values(await importInTime(main)).flat())].filter(isTool);
  if (tools.length === 0) throw new Error('It exports no tool. Export what buildTool returns.');
  return tools.map((tool) => ({ tool, file: main, ...(view && { loadView: () => viewOf(tool, view, tools.length) }) }));
}

/** Where a package has several tools, each one's view is named for it: `wordCountView` for `WordCount`. */
async function viewOf(tool: Tool, file: string, toolCount: number): Promise<ToolView | undefined> {
  const bare = (name: string): string => name.replace(/[_-]/g, '').toLowerCase();
  return Object.entries(await importInTime(file))
    .filter(([name]) => toolCount === 1 || bare(name) === bare(`${tool.name}View`))
    .map(([, value]) => value)
    .find((value): value is ToolView => typeof value === 'object' && value !== null && 'subject' in value);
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
