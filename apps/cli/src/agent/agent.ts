import type { Author, Restoration } from '@helve/checkpoint';
import { type Job, messageOf } from '@helve/core';
import { agentBoundTools } from '../tools.ts';
import type { Conversation } from './conversation/conversation.ts';
import { ConversationStore } from './conversation/store.ts';
import { UserError } from './errors.ts';
import { EventQueue } from './event-queue.ts';
import { type EndEvent, endOnError } from './events.ts';
import { Instructions } from './instructions/instructions.ts';
import { describeJobEnd } from './jobs.ts';
import { promptCommands } from './mcp/prompts.ts';
import { ModelSelection } from './model-selection.ts';
import { FILES_KEPT_NOTE, requestAt, switchAttempt } from './rewind.ts';
import { Session, type TurnEvents } from './session.ts';
import { Skills, withSkillAccess } from './skills/skills.ts';
import { Steering } from './steering.ts';
import { StructuredOutput } from './structured-output.ts';
import { Subagents, withSubagentAccess } from './subagents/subagents.ts';
import { Toolset } from './toolset.ts';
import type { TurnControls } from './turn-context.ts';
import { TurnStream } from './turn-stream.ts';
import type { Agent, AgentConfig, RewindOptions, TurnOptions } from './types.ts';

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
  let session = new Session(store.create({ id: config.conversationId }), parts);
  config.hooks?.switchTo(session.conversation, 'startup');
  /** The author of the conversation that was open before this one. */
  let left: Author | undefined;
  let running: TurnStream | undefined;
  /** Set while the running turn is one that can be steered. */
  let steering: Steering | undefined;
  let closing: Promise<void> | undefined;
  let jobListener: ((job: Job) => void) | undefined;

  /** The note goes to the subagent that started the job, or else to the main agent. */
  function reportJobEnd(job: Job, startedBy?: { id: string }): void {
    if (closing) return;
    (subagents.notesOf(startedBy?.id) ?? session.notes).add(describeJobEnd(job));
    jobListener?.(job);
  }

  function requireIdle(): void {
    if (closing) throw new UserError('The agent is closed. Create another one.');
    if (running) throw new UserError('A turn is still running. Read its events to the end, or interrupt it.');
  }

  /** The stream ends with exactly one `end` event, whatever is thrown. */
  function startTurn(run: (controls: TurnControls) => TurnEvents, options: TurnOptions = {}): TurnStream {
    const stream: TurnStream = new TurnStream(async function* (signal) {
      let end: EndEvent;
      try {
        signal.throwIfAborted();
        requireIdle();
        running = stream;
        output?.reset();
        const user = options.user && (config.hooks?.notifying(options.user, runtime) ?? options.user);
        const controls = { signal, user, events: new EventQueue() };
        const { conversation, notes } = session;
        const ending = yield* subagents.during({ ...controls, conversation, notes }, run(controls));
        end = { type: 'end', ending, ...(output?.value && { output: output.value }) };
      } catch (error) {
        end = endOnError(error, signal);
      }
      if (running === stream) {
        if (steering?.undelivered.length) end.undelivered = steering.undelivered;
        running = undefined;
        steering = undefined;
        skills.endTurn();
      }
      yield end;
    }, options.signal);
    return stream;
  }

  function switchTo(source: 'clear' | 'resume' | 'fork', open: () => Conversation): void {
    requireIdle();
    const conversation = open();
    config.hooks?.switchTo(conversation, source);
    session.conversation.close();
    left = session.conversation.author;
    session = new Session(conversation, parts);
    runtime.forgetFilesRead();
    models.inherit(conversation.context);
  }

  async function rewind(index: number, { restore, ...options }: RewindOptions): Promise<Restoration> {
    requireIdle();
    const { conversation } = session;
    const { at } = requestAt(conversation, index);
    const point = { beforeRequest: index, changesBefore: restore === 'both' ? at : undefined };
    // The conversation is read first, so that no file changes if it cannot be.
    const fork = restore === 'files' || options.dryRun ? undefined : store.prepareFork(conversation.id, point);
    const result =
      restore === 'conversation'
        ? { ok: true, message: '', paths: [] }
        : await checkpoints.rewind({ ...options, author: conversation.author, startedAt: at });
    if (!result.ok || options.dryRun) return result;
    if (fork) switchTo('fork', fork);
    else runtime.forgetFilesRead();
    if (restore === 'conversation') {
      // A conversation is stored from its first prompt, so an empty one cannot be resumed and need not store the note.
      if (index === 0) session.notes.add(FILES_KEPT_NOTE);
      else session.conversation.add({ type: 'note', text: FILES_KEPT_NOTE });
    }
    return result;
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

    send: (prompt, options) =>
      startTurn((controls) => {
        steering = new Steering();
        return session.send(prompt, controls, steering, options);
      }, options),
    steer(text, attachments) {
      if (!text.trim()) throw new UserError('The message is empty.');
      steering?.add(text, attachments);
      return steering !== undefined;
    },
    withdraw: (text) => steering?.withdraw(text) ?? false,
    runTool: (name, input, options) => startTurn((controls) => session.runTool(name, input, controls), options),
    compact: (focus, options) => startTurn((controls) => session.compact(focus, controls), options),
    interrupt: async () => running?.interrupt(),

    async validate() {
      if (config.sandbox?.mode === 'require') await toolset.checkSandbox();
      await models.checkPrice();
    },
    async warmUp({ prices = true } = {}) {
      // This reports the problems of the instruction files before the first prompt.
      if (!running) new Instructions(config, runtime).atStart();
      await Promise.allSettled([toolset.checkSandbox(), prices && models.catalog.load()]);
    },
    toolsReady: (signal) => toolset.ready(signal),
    status() {
      const { id, context } = session.conversation;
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
      [...session.conversation.context.subagents.values()].map(({ description, meter }) => ({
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

    clear: () => switchTo('clear', () => store.create()),
    conversations: () => store.list(),
    resume(wanted, { fork = false, forkId } = {}) {
      const id = store.resolveId(wanted);
      if (fork) switchTo('fork', () => store.fork(id, forkId));
      else if (id !== session.conversation.id) switchTo('resume', () => store.open(id));
    },
    history: () => session.conversation.context.messages,
    requests: () => session.conversation.context.requests,

    async changes(scope) {
      const { conversation, turnId } = session;
      const { author } = conversation;
      if (scope === 'currentTurn') return turnId ? checkpoints.changes({ author, turn: turnId }) : [];
      return checkpoints.changes({ author, lastTurn: scope === 'lastTurn' });
    },
    undo: (options) => checkpoints.undo({ ...options, author: session.conversation.author }),
    redo: (options) => checkpoints.redo({ ...options, author: session.conversation.author }),
    rewind,
    restoreAttempt: (options = {}) =>
      switchAttempt(checkpoints, { left, resumed: session.conversation.author }, options),

    close() {
      closing ??= (async () => {
        await running?.interrupt();
        await config.hooks?.end('prompt_input_exit');
        await toolset.close();
        session.conversation.close();
      })();
      return closing;
    },
  };
}
