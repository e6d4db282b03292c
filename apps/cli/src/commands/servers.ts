import { UsageError } from '../errors.ts';
import { print, warn } from '../print.ts';
import { shutdownSignal } from '../shutdown.ts';
import { openWorkbench } from '../workbench.ts';
import type { Flags } from './flags.ts';

/** `helve mcp serve`. It starts no servers of its own: the project's list of them may well name this very command. */
export async function serve(chosen: string | undefined, flags: Flags): Promise<number> {
  const { serveMcp } = await import('./mcp.ts');
  const only = chosen?.split(',').map((name) => name.trim());
  const workbench = await openWorkbench(flags, { only, withServers: false, onNotice: warn });
  const unknown = only?.filter((name) => !workbench.runtime.tools.some((tool) => tool.name === name));
  if (unknown?.length)
    throw new UsageError(`--tools: there is no tool called ${unknown.join(' or ')}. \`helve tool\` lists them.`);
  await workbench.checkSandbox();
  return serveMcp(workbench);
}

/** `helve mcp list`. */
export async function list(flags: Flags): Promise<number> {
  const workbench = await openWorkbench(flags, { onNotice: warn });
  await workbench.toolsReady(shutdownSignal);
  print(
    workbench.mcpReport().join('\n') ||
      'No MCP servers are set up. Name them in .mcp.json, the settings or --mcp-config.',
  );
  return 0;
}
