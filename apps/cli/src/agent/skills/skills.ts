import fs from 'node:fs';
import path from 'node:path';
import { messageOf, textOf } from '@helve/core';
import type { Runtime, Scope } from '@helve/runtime';
import { attempt } from '@helve/system';
import type { Skill } from '@helve/tool-skill';
import { runCalls } from '../calls.ts';
import { noteBlock } from '../conversation/blocks.ts';
import { UserError } from '../errors.ts';
import type { AgentEvent } from '../events.ts';
import type { TurnContext } from '../turn-context.ts';
import type { AgentConfig } from '../types.ts';
import { INIT_COMMAND } from './init.ts';
import { Placeholders, partsOf } from './template.ts';
import type { PromptCommand, SkillDefinition } from './types.ts';

/** `/skill:NAME` reaches a skill whose name a front end uses for a command of its own. */
export const SKILL_PREFIX = 'skill:';

type Controls = Pick<TurnContext, 'signal' | 'user'>;

/** Lets the model load skills, and read their files, without a question. Deny and ask rules still apply. */
export function withSkillAccess(config: AgentConfig): AgentConfig {
  const { skills = [], permissions } = config;
  if (!skills.length) return config;
  return {
    ...config,
    readableFolders: skills.flatMap(({ folder }) => folder ?? []),
    permissions: { ...permissions, allow: [...(permissions?.allow ?? []), 'Skill(*)'] },
  };
}

/** Expands skills and custom commands, for the user's slash commands and for the model's Skill tool. */
export class Skills {
  readonly commands: readonly PromptCommand[];
  readonly #config: AgentConfig;
  readonly #runtime: Runtime;
  readonly #skills: readonly SkillDefinition[];
  #turn: { controls: Controls; conversationId: string; loaded: Set<SkillDefinition> } | undefined;

  constructor(config: AgentConfig, runtime: Runtime) {
    this.#config = config;
    this.#runtime = runtime;
    const own = (config.skills ?? []).filter((skill) => this.#mayRead(skill));
    this.#skills = own.some(({ name }) => name === INIT_COMMAND.name) ? own : [INIT_COMMAND, ...own];
    this.commands = this.#skills
      .filter(({ isForUser }) => isForUser)
      .map(({ name, description, argumentHint }) => ({ name, description, argumentHint }));
  }

  /** The skills that the model may load, with inline commands that run in this scope. */
  offeredIn(scope: Scope, user?: Controls['user']): Skill[] {
    return this.#skills
      .filter(({ isForModel }) => isForModel)
      .map((skill) => ({
        name: skill.name,
        description: skill.description,
        load: async (args, { signal }) => {
          const events = this.#expand(skill, args, scope, { user: user ?? this.#turn?.controls.user, signal });
          for (let step = await events.next(); ; step = await events.next()) if (step.done) return step.value;
        },
      }));
  }

  beginTurn(controls: Controls, conversationId: string): void {
    this.#turn = { controls, conversationId, loaded: new Set() };
  }

  /** Withdraws the rules of the skills that the turn loaded. */
  endTurn(): void {
    this.#turn = undefined;
    this.#runtime.setTemporaryRules({});
  }

  /** If the prompt is a slash command, adds the command's text to it as a note. Any other prompt is returned as it is. */
  async *expandPrompt(prompt: string): AsyncGenerator<AgentEvent, string> {
    const { skill, args } = this.#parseCommand(prompt);
    if (!skill || !this.#turn) return prompt;
    if (!skill.isForUser)
      throw new UserError(`Only the model can load ${skill.name}, because ${skill.file} sets user-invocable to false.`);
    const text = yield* this.#expand(skill, args, this.#runtime, this.#turn.controls);
    // One block holds both, so that a compaction keeps the command's text along with the request.
    return `${prompt}\n\n${noteBlock(`The user's command /${skill.name} stands for this request:\n\n${text}`).text}`;
  }

  /** The prompt, and its command's text without the output of inline commands, which must not attach files. */
  textWithMentions(prompt: string): string {
    const { skill, args } = this.#parseCommand(prompt);
    if (!skill) return prompt;
    const placeholders = this.#placeholdersFor(skill, args);
    const texts = partsOf(skill.body).filter(({ kind }) => kind === 'text');
    return [prompt, ...texts.map(({ text }) => placeholders.fillText(text))].join('\n');
  }

  #parseCommand(prompt: string): { skill?: SkillDefinition; args: string } {
    const [, typed = '', args = ''] = /^\/(\S+)(.*)$/s.exec(prompt) ?? [];
    const skill = this.#skills.find(({ name }) => typed === name || typed === `${SKILL_PREFIX}${name}`);
    return { skill, args: args.trim() };
  }

  #placeholdersFor(skill: SkillDefinition, args: string): Placeholders {
    return new Placeholders(args, skill.argumentNames, {
      CLAUDE_SKILL_DIR: skill.folder ?? path.dirname(skill.file),
      CLAUDE_PROJECT_DIR: this.#runtime.workspace,
      CLAUDE_SESSION_ID: this.#turn?.conversationId ?? '',
    });
  }

  async *#expand(
    skill: SkillDefinition,
    args: string,
    scope: Scope,
    controls: Controls,
  ): AsyncGenerator<AgentEvent, string> {
    const placeholders = this.#placeholdersFor(skill, args);
    this.#applyRules(skill);
    let text = skill.folder ? `This skill's files are in ${skill.folder}\n\n` : '';
    for (const part of partsOf(skill.body)) {
      if (part.kind === 'text') text += placeholders.fillText(part.text);
      else text += yield* this.#runInline(skill, part.text, placeholders, scope, controls);
    }
    return args && !placeholders.hasUsedArguments ? `${text}\n\nARGUMENTS: ${args}` : text;
  }

  /** Returns the text that takes the command's place: its output, or why there is none. */
  async *#runInline(
    skill: SkillDefinition,
    template: string,
    placeholders: Placeholders,
    scope: Scope,
    controls: Controls,
  ): AsyncGenerator<AgentEvent, string> {
    let command: string;
    try {
      if (!skill.confirmedCommands.includes(template)) throw new Error('the user has not confirmed it');
      command = placeholders.fillCommand(template);
    } catch (error) {
      const problem = `The inline command \`${template}\` of ${skill.name} was not run: ${messageOf(error)}.`;
      this.#config.notices.add(problem);
      return `[${problem}]`;
    }
    let output = '';
    yield* runCalls(scope, [{ id: crypto.randomUUID(), name: 'Bash', input: { command } }], {
      ...controls,
      onResult(_, result) {
        output = result.isError ? `[\`${command}\` failed: ${textOf(result).trim()}]` : textOf(result).trimEnd();
      },
    });
    controls.signal.throwIfAborted();
    return output;
  }

  #applyRules(skill: SkillDefinition): void {
    const loaded = [...(this.#turn?.loaded.add(skill) ?? [])];
    this.#runtime.setTemporaryRules({
      allow: loaded.flatMap(({ allowedTools }) => allowedTools),
      deny: loaded.flatMap(({ disallowedTools }) => disallowedTools),
    });
  }

  /** A link among a project's skills must not bring in a file that the user's rules keep from the model. */
  #mayRead({ file }: SkillDefinition): boolean {
    const isLink = attempt(() => fs.realpathSync(file)) !== file;
    if (!isLink || this.#runtime.restrictionOnReading(file) !== 'rule') return true;
    this.#config.notices.add(`${file} is not used: a deny or ask rule covers it.`);
    return false;
  }
}
