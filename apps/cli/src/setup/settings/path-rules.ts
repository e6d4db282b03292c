// Rewrites path rules, so that they cover the same files in Helve as where they were written.
import path from 'node:path';
import { type Entry, kindOf } from './fields.ts';

const PATH_RULE = /^(Read|Grep|Glob|Edit|Write|MultiEdit|NotebookEdit)\(\s*(.+?)\s*\)$/;
const ONE_FOLDER = /^(?:\.\/)?(?!(?:~|\.\.?|\*\*)\/)([^/]+\/\*\*)$/;

/** In Claude Code, a deny or ask rule on one folder, such as `Read(secrets/**)`, matches that folder at any depth. */
export function withAnyDepthRule(entry: Entry): Entry[] {
  const [, tool, pattern = ''] = (kindOf(entry) === 'restriction' && PATH_RULE.exec(String(entry.value))) || [];
  const [, folder] = ONE_FOLDER.exec(pattern) ?? [];
  return folder ? [entry, { ...entry, value: `${tool}(/**/${folder})` }] : [entry];
}

/** A path rule from a folder above the workspace stays relative to that folder. */
export function anchoredAt(folder: string, rule: string): string {
  const [, tool, pattern] = PATH_RULE.exec(rule) ?? [];
  if (!pattern || /^(\/\/|~)/.test(pattern)) return rule;
  const matchesAtAnyDepth = !pattern.slice(0, -1).includes('/');
  return `${tool}(/${path.join(folder.replace(/[[\]*?\\]/g, '\\$&'), matchesAtAnyDepth ? '**' : '', pattern)})`;
}
