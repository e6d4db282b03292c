import { firstChars } from '@helve/core';
import { LOADED_PREFIX, SELECT_PREFIX } from './constants.ts';
import type { SearchableTool } from './types.ts';

const NAME_WEIGHT = 3;
const MAX_UNKNOWN_LENGTH = 500;

/** Undefined if the query holds keywords. */
export function selectedNames(query: string): string[] | undefined {
  const text = query.trim();
  if (!text.startsWith(SELECT_PREFIX)) return undefined;
  return [...new Set(text.slice(SELECT_PREFIX.length).match(/[^\s,]+/g))];
}

/** `listIssues` and `list_issue` have the same words. */
export const wordsOf = (text: string): string[] =>
  (text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').match(/[\p{L}\p{N}]+/gu) ?? []).map((word) =>
    word.toLowerCase().replace(/(?<=...)s$/, ''),
  );

/** The best matches first. A word counts for more in a name, and for less if many tools have it. */
export function search(tools: readonly SearchableTool[], query: string): string[] {
  const typed = query.split(/[\s,]+/);
  const named = tools.filter(({ name }) => typed.includes(name));
  if (named.length === typed.length) return named.map(({ name }) => name);
  const entries = tools.map(({ name, description }) => ({
    name,
    inName: new Set(wordsOf(name)),
    inDescription: new Set(wordsOf(description)),
    score: 0,
  }));
  for (const word of new Set(wordsOf(query))) {
    const matches = entries.filter(({ inName, inDescription }) => inName.has(word) || inDescription.has(word));
    const rarity = Math.log(1 + entries.length / matches.length);
    for (const entry of matches) entry.score += rarity * (entry.inName.has(word) ? NAME_WEIGHT : 1);
  }
  return entries
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || a.inName.size - b.inName.size)
    .map(({ name }) => name);
}

export function describeResult(names: readonly string[], unknown: readonly string[]): string {
  const lines = [
    names.length ? LOADED_PREFIX + names.join(', ') : 'No tool matches. Try other words, or a listed name.',
  ];
  if (unknown.length) lines.push(`Not found: ${firstChars(unknown.join(', '), MAX_UNKNOWN_LENGTH)}`);
  return lines.join('\n');
}

/** The names in a result's text, for a caller that stores only the text. */
export function loadedToolNames(resultText: string): string[] {
  const [line = ''] = resultText.split('\n', 1);
  return line.startsWith(LOADED_PREFIX) ? line.slice(LOADED_PREFIX.length).split(', ') : [];
}
