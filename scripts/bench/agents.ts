import path from 'node:path';
import type { Workspace } from '@helve/testkit';
import { ROOT } from '../packages/workspaces.ts';

export const HELVE_BINARY: string = process.env.HELVE_BIN ?? path.join(ROOT, 'apps/cli/dist/helve');
const MODEL = ['--model', 'claude-sonnet-5-5'];
const ALLOW = ['--allowedTools', 'Bash,Read,Edit,Glob,Grep,GitCommit'];

export type ToolInput = Record<string, unknown>;

export const modelEnv = ({ env }: Workspace, url: string): Record<string, string> => ({
  ...env,
  ANTHROPIC_API_KEY: 'dummy',
  ANTHROPIC_BASE_URL: url,
});

/** How to start an agent headless against a scripted server. */
export interface BenchAgent {
  name: string;
  launch(workspace: Workspace, url: string): { argv: string[]; env?: Record<string, string> };
  /** A call as this agent names it, where that differs from Helve's. */
  translate?(name: string, input: ToolInput): [string, ToolInput];
}

const helveWith = (permissions: string[]): BenchAgent => ({
  name: 'Helve',
  launch: () => ({ argv: [HELVE_BINARY, '-p', 'Go.', ...MODEL, ...permissions] }),
});

export const helve: BenchAgent = helveWith(ALLOW);
export const helveInAutoMode: BenchAgent = helveWith(['--permission-mode', 'auto']);

export const claudeCode = (program: string): BenchAgent => ({
  name: 'Claude Code',
  launch: () => ({
    argv: [program, '-p', 'Go.', ...MODEL, '--permission-mode', 'default', ...ALLOW],
    env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_AUTOUPDATER: '1' },
  }),
});

export const pi = (program: string): BenchAgent => ({
  name: 'pi',
  launch(workspace, baseUrl) {
    workspace.write(
      `${workspace.home}/.pi/agent/models.json`,
      JSON.stringify({ providers: { anthropic: { baseUrl } } }),
    );
    return { argv: [program, '--provider', 'anthropic', ...MODEL, '-p', 'Go.'], env: { PI_OFFLINE: '1' } };
  },
  translate(name, input) {
    const edits = name === 'Edit' ? [{ oldText: input.old_string, newText: input.new_string }] : undefined;
    return [name.toLowerCase(), name === 'Bash' ? input : { path: input.file_path, edits }];
  },
});
