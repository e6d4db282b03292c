import { Output, type ToolView } from '@helve/ui';
import type { SkillData, SkillInput } from './types.ts';

/** How a call of `Skill` looks in a terminal. */
export const skillView: ToolView<SkillInput, SkillData> = {
  subject: ({ skill, args }) => (args ? `${skill} ${args}` : skill),
  summary: () => 'loaded',
  Result: ({ text, expanded }) => expanded && <Output text={text} />,
};
