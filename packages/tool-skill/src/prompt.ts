import type { Skill } from './types.ts';
import { listSkills } from './utils.ts';

export const promptFor = (skills: readonly Skill[]): string =>
  `Loads a skill: the user's instructions for one kind of task. When a task matches a skill, load it first and follow it. The skills:\n${listSkills(skills)}`;
