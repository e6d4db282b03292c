import { buildTool, effect, type Tool } from '@helve/core';
import { NAME } from './constants.ts';
import { promptFor } from './prompt.ts';
import { inputSchema, type Skill, type SkillData, type SkillInput } from './types.ts';
import { findSkill } from './utils.ts';
import { validateInput } from './validation.ts';

export type { Skill, SkillData, SkillInput } from './types.ts';

/** Lists skills to the model, and gives it one's instructions on demand. The rule `Skill(*)` allows them all. */
export function createSkillTool(skills: readonly Skill[]): Tool<SkillInput, SkillData, unknown, typeof NAME> {
  return buildTool({
    name: NAME,
    description: promptFor(skills),
    inputSchema,
    isReadOnly: true,
    effects({ skill }) {
      const name = findSkill(skills, skill)?.name;
      return name ? [effect.grant(name, `This loads the skill ${name}.`)] : [];
    },
    validateInput: (input) => validateInput(input, skills),
    async execute({ skill, args = '' }, context) {
      const found = findSkill(skills, skill) as Skill;
      return { content: await found.load(args, context), data: { name: found.name } };
    },
  });
}
