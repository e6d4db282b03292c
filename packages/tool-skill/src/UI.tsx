import { Output, type ToolView } from '@helve/ui';
import type { SkillData, SkillInput } from './types.ts';

export const skillView: ToolView<SkillInput, SkillData> = {
  subject: ({ skill, args }) => (args ? `${skill} ${args}` : skill),
  summary: () => 'loaded',
  Result: ({ text, expanded }) => (expanded ? <Output text={text} /> : null),
};
