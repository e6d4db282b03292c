import type { SkillDefinition } from '../../agent/skills/types.ts';
import type { AgentConfig } from '../../agent/types.ts';
import { claudePath, configPath } from '../locations.ts';
import { contentEntry, type Entry, memberOf } from '../settings/fields.ts';
import { type LoadOptions, loadSettings } from '../settings/load.ts';
import type { Settings } from '../settings/settings.ts';
import { Unsupported } from '../settings/unsupported.ts';
import { discoverDefinitions, type Owner } from './discover.ts';

export interface Setup {
  settings: Settings;
  definitions: Required<Pick<AgentConfig, 'userFolders' | 'skills' | 'subagents'>>;
}

/** Loads the settings and the definitions together, because the user confirms what both allow in one question. */
export async function loadSetup(options: LoadOptions): Promise<Setup> {
  const unsupported = new Unsupported();
  const { skills, subagents } = discoverDefinitions(options.workspace, options.onProblem, unsupported);
  const entriesOf = (owner: Owner): Entry[] =>
    skills
      .filter((skill) => skill.owner === owner)
      .flatMap((skill) => [
        ...(skill.allowedTools.length ? [rulesEntry(skill)] : []),
        ...skill.confirmedCommands.map((command) => commandEntry(skill, command)),
      ]);
  const content = { project: entriesOf('project'), user: entriesOf('user') };
  const settings = await loadSettings({ ...options, content, unsupported });
  const isConfirmed = memberOf(settings.under('content'));
  return {
    settings,
    definitions: {
      userFolders: [claudePath(), configPath()],
      skills: skills.map((skill) => (skill.owner === 'helve' ? skill : withoutUnconfirmed(skill, isConfirmed))),
      subagents,
    },
  };
}

const withoutUnconfirmed = (skill: SkillDefinition, isConfirmed: (entry: Entry) => boolean): SkillDefinition => ({
  ...skill,
  allowedTools: skill.allowedTools.length && isConfirmed(rulesEntry(skill)) ? skill.allowedTools : [],
  confirmedCommands: skill.confirmedCommands.filter((command) => isConfirmed(commandEntry(skill, command))),
});

const rulesEntry = ({ file, name, allowedTools }: SkillDefinition): Entry =>
  contentEntry(file, `allow ${allowedTools.join(', ')} while /${name} runs`);

const commandEntry = ({ file, name }: SkillDefinition, command: string): Entry =>
  contentEntry(file, `run \`${command}\` in /${name}`);
