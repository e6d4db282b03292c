import path from 'node:path';
import type { Tool } from '@helve/core';
import { messageOf } from '@helve/core';
import { reserveStdout } from '@helve/mcp';
import { isObject } from '@helve/system';
import type { ToolView } from '@helve/ui';
import { ErrorBoundary } from './error-boundary.ts';
import { shareLibraries } from './shared-libraries.ts';
import { locate, toolsIn } from './tool-modules.ts';

interface CustomToolOptions {
  /** They hold one-file tools and tool packages, and need not exist. */
  folders: string[];
  /** Paths and package names. */
  modules: string[];
  cwd: string;
  /** Each package's `./ui` is imported too, and Ink with it. */
  isInTerminal?: boolean;
  onProblem(text: string): void;
}

export interface CustomTool {
  tool: Tool & { view?: ToolView };
  file: string;
}

type NamedView = [exported: string, view: ToolView];

const LOAD_DEADLINE_MS = 10_000;

/** Imports the user's own tools. A module that fails, now or later, is reported to `onProblem`, and the others still work. */
export async function loadCustomTools(options: CustomToolOptions): Promise<CustomTool[]> {
  const { folders, modules, cwd, isInTerminal, onProblem } = options;
  const boundary = ErrorBoundary.install();
  const tryLoading = async <Item>(source: string, work: () => Item[] | Promise<Item[]>): Promise<Item[]> => {
    try {
      return await work();
    } catch (error) {
      onProblem(`Could not load ${source}: ${describeLoadError(error)}`);
      return [];
    }
  };
  // Keyed by the exported tool, so that a module named by two sources is loaded once.
  const load = async (source: string): Promise<[Tool, CustomTool][]> => {
    const { main, view, isOneFile } = locate(source, cwd);
    const code = isOneFile ? main : `${path.dirname(main)}/`;
    shareLibraries(isOneFile && main);
    boundary.watch(code, onProblem);
    const tools = [...new Set(Object.values(await importInTime(main)).flat())].filter(isTool);
    if (tools.length === 0) throw new Error('It exports no tool. Export what buildTool returns.');
    const views = view && isInTerminal ? await tryLoading(view, () => viewsIn(view)) : [];
    return tools.map((tool) => [
      tool,
      {
        file: main,
        tool: { ...tool, call: boundary.guard(tool, code, onProblem), view: viewOf(tool, views, tools.length) },
      },
    ]);
  };

  // What a tool prints must stay out of JSON output and the MCP stream. Only the screen needs the stream back.
  const stdout = reserveStdout();
  const listed = await Promise.all(folders.map((folder) => tryLoading(folder, () => toolsIn(folder))));
  const loaded = await Promise.all(
    [...listed.flat(), ...modules].map((source) => tryLoading(source, () => load(source))),
  );
  // A rejection counts as unhandled only after a turn of the event loop.
  await new Promise((resolve) => setImmediate(resolve));
  if (isInTerminal) stdout.release();
  return [...new Map(loaded.flat()).values()];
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

function describeLoadError(error: unknown): string {
  if (error instanceof AggregateError) return describeLoadError(error.errors[0]);
  const position = error instanceof BuildMessage ? error.position : null;
  return position ? `${messageOf(error)} (${position.file}:${position.line})` : messageOf(error);
}

/** Recognises a tool by its shape, since it may come from another installed copy of `@helve/core`. */
const isTool = (value: unknown): value is Tool => isObject(value) && 'jsonSchema' in value && 'call' in value;
