import { buildTool, effect, type Tool } from '@helve/core';
import { ALIASES, MAX_RUNNING, NAME } from './constants.ts';
import { promptFor } from './prompt.ts';
import { type AgentData, type AgentInput, type AgentToolOptions, inputSchema, type SubagentType } from './types.ts';
import { findType, Semaphore, withoutUnlistedFields } from './utils.ts';
import { validateInput } from './validation.ts';

export type { AgentData, AgentInput, AgentToolOptions, SubagentReport, SubagentTask, SubagentType } from './types.ts';

/** Lets the model delegate a task to a subagent, which `run` supplies. The rule `Agent(*)` allows every type. */
export function createAgentTool<Type extends SubagentType>({
  types,
  run,
}: AgentToolOptions<Type>): Tool<AgentInput, AgentData, unknown, typeof NAME> {
  if (!types.length) throw new TypeError(`${NAME} needs at least one type of subagent.`);
  const running = new Semaphore(MAX_RUNNING);
  const tool = buildTool({
    name: NAME,
    aliases: ALIASES,
    description: promptFor(types),
    inputSchema,
    // The call itself changes nothing and holds no write lock. Each call of the subagent is judged on its own.
    isReadOnly: true,
    isConcurrencySafe: true,
    effects({ subagent_type }) {
      const name = findType(types, subagent_type)?.name;
      return name ? [effect.grant(name, `This starts a subagent of the type ${name}.`)] : [];
    },
    validateInput: (input) => validateInput(input, types),
    async *call({ description, prompt, subagent_type, model, effort, run_in_background }, context) {
      const task = { type: findType(types, subagent_type) as Type, description, prompt, model, effort };
      if (running.isFull) yield 'waiting for another subagent to end';
      const { answer, isError, ...data } = await running.run(() => {
        context.signal.throwIfAborted();
        return run(task, context);
      });
      const note = run_in_background ? '\n\n[Subagents do not run in the background, so this one has ended.]' : '';
      return { content: answer + note, isError, data };
    },
  });
  return { ...tool, jsonSchema: withoutUnlistedFields(tool.jsonSchema) };
}
