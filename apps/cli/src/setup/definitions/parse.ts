// Turns the front matter and body of a file into a definition. Each function throws the reason if it cannot.

import path from 'node:path';
import { ruleProblem, splitRules } from '@helve/policy';
import type { FrontMatter } from '../../agent/markdown-files/front-matter.ts';
import { partsOf } from '../../agent/skills/template.ts';
import type { SkillDefinition } from '../../agent/skills/types.ts';
import type { SubagentDefinition } from '../../agent/types.ts';

/** Fields that change what Claude Code does. Any other unknown field, such as `license`, only describes the file. */
const UNSUPPORTED_FIELDS = {
  skill: ['model', 'effort', 'context', 'agent', 'background', 'hooks', 'paths', 'shell'],
  subagent: [
    'permissionMode',
    'maxTurns',
    'skills',
    'mcpServers',
    'hooks',
    'memory',
    'background',
    'effort',
    'isolation',
    'initialPrompt',
  ],
};
const NAME = /^[\p{L}\p{N}_.:-]{1,128}$/u;

export interface DefinitionFile {
  file: string;
  /** The name that the file's path gives it. */
  defaultName: string;
  /** The real path of a skill's folder. Commands and subagents have none. */
  skillFolder?: string;
  fields: FrontMatter;
  body: string;
  onUnsupported(feature: string): void;
}

export function parseSkill(source: DefinitionFile, workspace: string): SkillDefinition {
  const { file, fields, skillFolder, onUnsupported } = source;
  const body = source.body || fields.text('description');
  if (!body) throw new Error('it is empty');
  reportUnsupported(source, UNSUPPORTED_FIELDS.skill);
  const description = fields.text('description') ?? body.split('\n', 1)[0]?.replace(/^#+\s*/, '');
  const rulesIn = (field: string): string[] =>
    fields
      .list(field, splitRules)
      .map((rule) =>
        rule.replace(/\$\{CLAUDE_(SKILL|PROJECT)_DIR\}/g, (_, kind) =>
          kind === 'SKILL' ? (skillFolder ?? path.dirname(file)) : workspace,
        ),
      );
  const allowedTools = rulesIn('allowed-tools');
  for (const rule of allowedTools.filter(ruleProblem)) onUnsupported(`the rule ${rule} in allowed-tools`);
  const disallowedTools = rulesIn('disallowed-tools');
  // Without one of these rules, the skill could do more than its author meant.
  const problem = disallowedTools.map(ruleProblem).find(Boolean);
  if (problem) throw new Error(`in disallowed-tools, ${problem.replace(/\.$/, '')}`);
  return {
    name: nameOf(skillFolder && fields.text('name'), source),
    description: [description, fields.text('when_to_use')].filter(Boolean).join(' '),
    argumentHint: fields.text('argument-hint'),
    argumentNames: fields.list('arguments', (text) => text.match(/[^\s,]+/g) ?? []),
    body,
    file,
    folder: skillFolder,
    isForModel: !fields.flag('disable-model-invocation'),
    isForUser: fields.flag('user-invocable') ?? true,
    allowedTools: allowedTools.filter((rule) => !ruleProblem(rule)),
    disallowedTools,
    confirmedCommands: [...new Set(partsOf(body).flatMap(({ kind, text }) => (kind === 'command' ? text : [])))],
  };
}

export function parseSubagent(source: DefinitionFile): SubagentDefinition {
  const { file, fields, body } = source;
  const description = fields.text('description');
  if (!description) throw new Error('a subagent needs a description in its front matter');
  reportUnsupported(source, UNSUPPORTED_FIELDS.subagent);
  const model = fields.text('model');
  return {
    name: nameOf(fields.text('name'), source),
    description,
    tools: fields.text('tools') ? fields.list('tools', splitRules) : undefined,
    disallowedTools: fields.list('disallowedTools', splitRules),
    model: model === 'inherit' ? undefined : model,
    body,
    file,
  };
}

/** A `name` such as "PDF Tools" is a title, which could not be typed as a command. */
function nameOf(given: string | undefined, { defaultName }: DefinitionFile): string {
  const name = [given, defaultName.normalize().replaceAll(' ', '-')].find((each) => each && NAME.test(each));
  if (!name) throw new Error('its name must consist of at most 128 letters, digits, dots, colons, - and _');
  return name;
}

function reportUnsupported({ fields, onUnsupported }: DefinitionFile, names: string[]): void {
  for (const name of names) if (fields.has(name) && fields.text(name) !== 'inherit') onUnsupported(name);
}
