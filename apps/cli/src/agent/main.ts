// The public entry `helve/agent`.
import fs from 'node:fs';
import type { Tool, User } from '@helve/core';
import { BUILT_IN_APIS, type Endpoint, Providers, parseModelName } from '@helve/model';
import type { Permissions } from '@helve/runtime';
import { attempt, helveFolder } from '@helve/system';
import { builtInTools } from '../tools.ts';
import { openAgent } from './agent.ts';
import { UserError } from './errors.ts';
import type { AgentEvent } from './events.ts';
import { Notices } from './notices.ts';

export type { AgentEvent };

export interface AgentOptions extends Pick<User, 'approve'> {
  /** The project's folder. */
  cwd: string;
  /** An id, an alias such as `opus`, or a name with a provider such as `openai:gpt-5.5`. */
  model?: string;
  /** Another server for the model's API. */
  baseUrl?: string;
  /** It is never read from the environment. */
  apiKey?: string;
  permissions?: Permissions;
  /** All the tools that the model is offered. The default is Helve's built-in tools, with subagents. */
  tools?: readonly Tool[];
}

export interface Agent {
  /**
   * Runs one turn while its events are read. The last event is always `end`, which reports any failure.
   * Leaving the loop early interrupts the turn.
   */
  send(prompt: string, options?: { signal?: AbortSignal }): AsyncIterable<AgentEvent>;
  /**
   * Gives the running turn a message, which the model gets with the next tool result. If the turn ends first, the `end`
   * event returns the message in `undelivered`. False if no turn is running.
   */
  steer(text: string): boolean;
  /** Sets the one listener for problems outside a turn, such as a conversation that cannot be stored. */
  onNotice(listener: (text: string) => void): void;
  /** Interrupts the running turn, and ends every process that the agent started. */
  close(): Promise<void>;
}

/**
 * Creates the agent that Helve's terminal uses. It reads no settings files. Its conversation and checkpoints are stored
 * with the terminal's, so `helve undo` and `helve --resume` work on them.
 *
 * @example
 * const agent = createAgent({ cwd: '.', apiKey, permissions: { defaultMode: 'auto' } });
 * for await (const event of agent.send('Make the tests pass.')) console.log(event);
 * await agent.close();
 */
export function createAgent(options: AgentOptions): Agent {
  const { cwd, model, permissions, tools = builtInTools(), approve } = options;
  const workspace = attempt(() => fs.realpathSync(cwd));
  if (!workspace) throw new UserError(`cwd: ${cwd} does not exist. Give the path of the project's folder.`);
  const providers = providersFor(options);
  const agent = openAgent({
    workspace,
    model,
    permissions,
    tools,
    subagents: options.tools ? undefined : [],
    approve,
    providers,
    shouldHideVariable: providers.isCredentialInUse,
    dataFolder: helveFolder('data'),
    notices: new Notices(),
  });
  // A program would come to rely on any member that it can reach, even one that the types leave out.
  return {
    send: (prompt, { signal } = {}) => agent.send(prompt, { signal }),
    steer: (text) => agent.steer(text),
    onNotice: agent.onNotice,
    close: agent.close,
  };
}

/** The key and the address go only to the provider of the model that is named. */
function providersFor({ model = '', baseUrl, apiKey }: AgentOptions): Providers {
  const sources = { keySource: 'the apiKey option', urlSource: 'the baseUrl option' };
  const credential = apiKey ? { kind: 'apiKey' as const, value: apiKey.trim(), source: sources.keySource } : undefined;
  const advice = 'No model is connected. Pass apiKey or baseUrl to createAgent.';
  const { provider } = parseModelName(model);
  const given = { baseUrl, credential, ...(provider !== 'openai-compatible' && { advice }) };
  const endpoints = BUILT_IN_APIS.map((api): Endpoint => ({ api, ...sources, ...(api === provider && given) }));
  return new Providers(endpoints.map((endpoint) => [endpoint.api, endpoint]));
}
