import type { Validation } from '@helve/core';
import { MAX_SUGGESTIONS } from './constants.ts';
import type { Skill, SkillInput } from './types.ts';
import { findSkill, listSkills } from './utils.ts';

export function validateInput({ skill }: SkillInput, skills: readonly Skill[]): Validation {
  if (findSkill(skills, skill)) return { ok: true };
  const keyword = skill.trim().toLowerCase();
  const similar = skills.filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(keyword));
  const advice = similar.length
    ? `These mention it:\n${listSkills(similar.slice(0, MAX_SUGGESTIONS))}`
    : "Use a name from this tool's description.";
  return { ok: false, message: `There is no skill called ${JSON.stringify(skill)}. ${advice}` };
}
