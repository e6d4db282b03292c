import type { Prefix } from '@helve/model';
import type { Runtime } from '@helve/runtime';
import { Instructions } from './instructions/instructions.ts';
import type { ModelSelection } from './model-selection.ts';
import { describeTools } from './prefix.ts';
import { buildSystemPrompt } from './system-prompt.ts';
import type { TurnContext } from './turn-context.ts';
import type { AgentConfig } from './types.ts';

type Derived = 'instructions' | 'hooks' | 'maxTurns' | 'buildPrefix' | 'isOverBudget' | 'onSpend';

export const offeredTools = (turn: Pick<TurnContext, 'scope' | 'conversation' | 'serverTools'>): Prefix['tools'] =>
  turn.serverTools?.offeredTools(turn) ?? describeTools(turn.scope.tools);

/** Completes a turn's context with what is the same for the main agent and for a subagent. */
export function createTurn(
  { config, models, runtime }: { config: AgentConfig; models: ModelSelection; runtime: Runtime },
  turn: Omit<TurnContext, Derived>,
): TurnContext {
  const instructions = new Instructions(config, runtime);
  return {
    ...turn,
    instructions,
    hooks: config.hooks,
    maxTurns: config.maxTurns,
    buildPrefix() {
      const { text, instructionFiles } = instructions.atStart();
      return { system: buildSystemPrompt(config, text), tools: offeredTools(turn), instructionFiles };
    },
    isOverBudget: () => models.isOverBudget,
    onSpend(spend) {
      models.meter.add(spend);
      turn.conversation.add({ type: 'spend', ...spend });
    },
  };
}
