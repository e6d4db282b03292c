import { countThatFit, firstChars } from '@helve/core';
import { MAX_DESCRIPTION_LENGTH, MAX_LISTING_LENGTH, MIN_DESCRIPTION_LENGTH } from './constants.ts';
import type { Skill } from './types.ts';

/** Models often write the name as a slash command. */
export const findSkill = (skills: readonly Skill[], name: string): Skill | undefined =>
  skills.find((skill) => skill.name === name.trim().replace(/^\//, ''));

/** One line for each skill. To fit the limit, the longest descriptions are cut, then all are dropped, then names are. */
export function listSkills(skills: readonly Skill[]): string {
  for (let length = MAX_DESCRIPTION_LENGTH; length >= MIN_DESCRIPTION_LENGTH; length = Math.floor(length * 0.8)) {
    const listing = skills.map(({ name, description }) => `- ${name}: ${shorten(description, length)}`).join('\n');
    if (listing.length <= MAX_LISTING_LENGTH) return listing;
  }
  const lines = skills.map(({ name }) => `- ${name}`);
  const shown = lines.slice(0, countThatFit(lines, MAX_LISTING_LENGTH));
  const more = shown.length < lines.length ? `${lines.length - shown.length} more are not listed. ` : '';
  return [...shown, `${more}Pass a keyword as the skill to search the descriptions.`].join('\n');
}

function shorten(description: string, length: number): string {
  const line = description.trim().replace(/\s+/g, ' ');
  return line.length > length ? `${firstChars(line, length - 1)}…` : line;
}
