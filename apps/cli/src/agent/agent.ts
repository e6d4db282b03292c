import { type Job, messageOf } from '@helve/core';
import { agentBoundTools } from '../tools.ts';
import { ConversationStore } from './conversation/store.ts';
import { UserError } from './errors.ts';
import { Instructions } from './instructions/instructions.ts';
import { describeJobEnd } from './jobs.ts';
import { promptCommands } from './mcp/prompts.ts';
import { ModelSelection } from './model-selection.ts';
import { SessionSwitcher } from './session-switcher.ts';
import { Skills, withSkillAccess } from './skills/skills.ts';
import { StructuredOutput } from './structured-output.ts';
import { Subagents, withSubagentAccess } from './subagents/subagents.ts';
import { Toolset } from './toolset.ts';
import { TurnRunner } from './turn-runner.ts';
import type { Agent, AgentConfig } from './types.ts';

/** Builds an agent. All its state is in the returned object, so several can run in one process. */
export function openAgent(config: AgentConfig): Agent {
  const toolset = new Toolset({ ...withSubagentAccess(withSkillAccess(config)), onJobEnd: reportJobEnd });
  const { runtime, checkpoints } = toolset;
  const skills = new Skills(config, runtime);
  const models = new ModelSelection(config);
  const store = new ConversationStore(config.workspace, config.dataFolder, config.notices.add);
  const subagents = new Subagents({ config, runtime, models, skills, store, serverTools: toolset.serverTools });
  const boundTools = agentBoundTools({ skills: skills.offeredIn(runtime), subagents: subagents.toolOptions });
  toolset.add(boundTools, 'A built-in tool is left out');
  const output = config.outputSchema && new StructuredOutput(config.outputSchema);
  if (output) runtime.addTool(output.tool);
  const parts = { config, toolset, models, skills, output };
  const turns: TurnRunner = new TurnRunner(parts, subagents, () => sessions.current);
  const sessions = new SessionSwitcher(parts, store, () => turns.requireIdle());
  let closing: Promise<void> | undefined;
  let jobListener: ((job: Job) => void) | undefined;

  /** The note goes to the subagent that started the job, or else to the main agent. */
  function reportJobEnd(job: Job, startedBy?: { id: string }): void {
    if (closing) return;
    (subagents.notesOf(startedBy?.id) ?? sessions.current.notes).add(describeJobEnd(job));
    jobListener?.(job);
  }

  return {
    workspace: runtime.workspace,
    get workingFolder() {
      return runtime.cwd;
    },
    tools: runtime.tools,
    rules: runtime.rules,
    get commands() {
      return [...skills.commands, ...promptCommands(config.mcpServers?.catalogs() ?? [])];
    },
    get effort() {
      return models.settings.effort;
    },
    set effort(effort) {
      models.settings.effort = effort;
    },
    get mode() {
      return runtime.mode;
    },
    set mode(mode) {
      if (mode === 'bypassPermissions' && config.isBypassDisabled) {
        throw new UserError('That mode is turned off by the setting permissions.disableBypassPermissionsMode.');
      }
      runtime.mode = mode;
    },

    send: (prompt, options) => turns.send(prompt, options),
    steer: (text, attachments) => turns.steer(text, attachments),
    withdraw: (text) => turns.withdraw(text),
    runTool: (name, input, options) =>
      turns.start((session, controls) => session.runTool(name, input, controls), options),
    compact: (focus, options) => turns.start((session, controls) => session.compact(focus, controls), options),
    interrupt: () => turns.interrupt(),

    async validate() {
      if (config.sandbox?.mode === 'require') await toolset.checkSandbox();
      await models.checkPrice();
    },
    async warmUp({ prices = true } = {}) {
      // This reports the problems of the instruction files before the first prompt.
      if (!turns.isRunning) new Instructions(config, runtime).atStart();
      await Promise.allSettled([toolset.checkSandbox(), prices && models.catalog.load()]);
    },
    toolsReady: (signal) => toolset.ready(signal),
    status() {
      const { id, context } = sessions.current.conversation;
      const { connectionAdvice } = models;
      return {
        conversationId: id,
        model: models.id,
        mode: runtime.mode,
        connectionAdvice,
        context: { used: context.tokens, window: connectionAdvice ? 0 : models.model.window },
        usage: { ...context.meter.tokens },
        costUsd: context.meter.cost(models.catalog),
        runningJobs: runtime.runningJobs(),
        jobPorts: runtime.jobPorts(),
      };
    },
    sandboxStatus: () => runtime.sandboxStatus(),
    async totalUsage() {
      await models.catalog.load();
      return { usage: { ...models.meter.tokens }, costUsd: models.meter.cost(models.catalog) };
    },
    subagentUsage: () =>
      [...sessions.current.conversation.context.subagents.values()].map(({ description, meter }) => ({
        description,
        usage: { ...meter.tokens },
        costUsd: meter.cost(models.catalog),
      })),
    onJobEnd(listener) {
      jobListener = listener;
    },
    mcp: config.mcpServers,
    mcpReport: () => toolset.mcpReport(),
    onNotice: (listener) => config.notices.listen(listener),
    async setModel(model) {
      const hidden = config.providers.keyVariables;
      await models.choose(model);
      const key = config.providers.keyVariables.find((name) => !hidden.includes(name));
      if (key && (config.mcpServers || runtime.runningJobs()))
        config.notices.add(
          `Jobs and MCP servers that are already running keep ${key}. To keep it from them, restart with --model ${models.id}.`,
        );
    },
    listModels: () => config.providers.listModels(),
    async saveMode(mode) {
      runtime.mode = mode;
      try {
        await config.saveMode?.(mode);
      } catch (error) {
        config.notices.add(`The mode applies until you exit, but could not be saved: ${messageOf(error)}`);
      }
    },

    clear: () => sessions.clear(),
    conversations: () => store.list(),
    resume: (id, options) => sessions.resume(id, options),
    history: () => sessions.current.conversation.context.messages,
    requests: () => sessions.current.conversation.context.requests,

    async changes(scope) {
      const { conversation, turnId } = sessions.current;
      const { author } = conversation;
      if (scope === 'currentTurn') return turnId ? checkpoints.changes({ author, turn: turnId }) : [];
      return checkpoints.changes({ author, lastTurn: scope === 'lastTurn' });
    },
    undo: (options) => checkpoints.undo({ ...options, author: sessions.current.conversation.author }),
    redo: (options) => checkpoints.redo({ ...options, author: sessions.current.conversation.author }),
    rewind: (request, options) => sessions.rewind(request, options),
    restoreAttempt: (options) => sessions.restoreAttempt(options),

    close() {
      closing ??= (async () => {
        await turns.close();
        await config.hooks?.end('prompt_input_exit');
        await toolset.close();
        sessions.current.conversation.close();
      })();
      return closing;
    },
  };
}
