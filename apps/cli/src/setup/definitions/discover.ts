// Finds the skills, commands and subagents of the user and the project.

import fs from 'node:fs';
import path from 'node:path';
import { messageOf, relativeIfInside } from '@helve/core';
import { isWithin } from '@helve/core/guard';
import { isFolder, markdownFilesUnder, namesIn, readMarkdown } from '../../agent/markdown-files/files.ts';
import { splitFrontMatter } from '../../agent/markdown-files/front-matter.ts';
import { projectFolders } from '../../agent/project.ts';
import type { SkillDefinition } from '../../agent/skills/types.ts';
import type { SubagentDefinition } from '../../agent/types.ts';
import { claudePath, configPath, homePath } from '../locations.ts';
import type { Unsupported } from '../settings/unsupported.ts';
import { type DefinitionFile, parseSkill, parseSubagent } from './parse.ts';

const MAX_DEFINITIONS = 2000;

/** `helve` is Helve's own folder, which commands cannot write. `user` is the user's set-up for another program. */
export type Owner = 'helve' | 'user' | 'project';

export interface Definitions {
  /** Their `allowedTools` and `confirmedCommands` are what the files ask for, and are not confirmed yet. */
  skills: (SkillDefinition & { owner: Owner })[];
  subagents: SubagentDefinition[];
}

interface SkipReporter {
  /** Reports a file that is not used. */
  skip(file: string, error: unknown): void;
  unsupported: Unsupported;
}

interface Root {
  folder: string;
  owner: Owner;
  /** The folder that a project's links must not lead out of. */
  boundary?: string;
}

/** A file that may hold a definition, and the name that its path gives it. */
type Candidate = Pick<DefinitionFile, 'file' | 'defaultName'> & { root: Root; skillFolder?: string };

/** Of two definitions with one name the first wins, in the order of precedence that their formats have elsewhere. */
export function discoverDefinitions(
  workspace: string,
  onProblem: (text: string) => void,
  unsupported: Unsupported,
): Definitions {
  const skipped: { file: string; reason: string }[] = [];
  const reporter: SkipReporter = {
    unsupported,
    skip: (file, error) => skipped.push({ file, reason: messageOf(error) }),
  };
  const folders = projectFolders(workspace);
  const inProject = (names: string[]): Root[] =>
    folders
      .toReversed()
      .flatMap((folder) => names.map((name) => path.join(folder, name)))
      .map((folder) => ({ folder, owner: 'project', boundary: folders[0] }));
  const user: Root[] = [
    { folder: configPath(), owner: 'helve' },
    { folder: claudePath(), owner: 'user' },
  ];
  const project = inProject(['.helve', '.claude']);
  const shared: Root[] = [...inProject(['.agents']), { folder: homePath('.agents'), owner: 'user' }];

  for (const { folder } of [...user, ...project])
    if (isFolder(path.join(folder, 'output-styles'))) unsupported.add(folder, 'output-styles');
  const skills = [
    ...[...user, ...project, ...shared].flatMap((root) => skillsIn(root, reporter)),
    ...[...user, ...project].flatMap((root) => filesIn(root, 'commands', reporter)),
  ];
  const subagents = [...project, ...user].flatMap((root) => filesIn(root, 'agents', reporter));
  const definitions: Definitions = {
    skills: readAll(skills, reporter, (file, { owner }) => ({ ...parseSkill(file, workspace), owner })),
    subagents: readAll(subagents, reporter, parseSubagent),
  };
  for (const [reason, group] of Map.groupBy(skipped, (each) => each.reason)) {
    const files = group.map(({ file }) => relativeIfInside(workspace, file));
    onProblem(`${files.join(', ')} ${files.length === 1 ? 'is' : 'are'} not used: ${reason}.`);
  }
  return definitions;
}

function skillsIn(root: Root, reporter: SkipReporter): Candidate[] {
  const orReport = <Item>(folder: string, list: () => Item[]): Item[] => {
    try {
      return list();
    } catch (error) {
      reporter.skip(folder, error);
      return [];
    }
  };
  const parent = path.join(root.folder, 'skills');
  const names = orReport(parent, () => namesIn(parent)).filter((name) => !/^(\.|readme)/i.test(name));
  return names.flatMap((defaultName) => {
    const folder = path.join(parent, defaultName);
    return orReport(folder, () => {
      const name = namesIn(folder).find((each) => each.toLowerCase() === 'skill.md');
      if (name) return [{ root, file: path.join(folder, name), defaultName, skillFolder: fs.realpathSync(folder) }];
      // Another program may keep a data file among the skills.
      if (fs.existsSync(folder) && !isFolder(folder) && !/\.md$/i.test(folder)) return [];
      throw new Error('a skill is a folder that holds a SKILL.md');
    });
  });
}

/** `commands/git/fix.md` is named `git:fix`. */
function filesIn(root: Root, kind: 'commands' | 'agents', reporter: SkipReporter): Candidate[] {
  const folder = path.join(root.folder, kind);
  return markdownFilesUnder(folder, reporter.skip)
    .filter((file) => path.basename(file).toLowerCase() !== 'readme.md' || kind === 'commands')
    .map((file) => ({ root, file, defaultName: path.relative(folder, file).slice(0, -3).replaceAll('/', ':') }));
}

function readAll<Definition extends { name: string; file: string; body: string }>(
  candidates: Candidate[],
  reporter: SkipReporter,
  parse: (file: DefinitionFile, root: Root) => Definition,
): Definition[] {
  const byName = new Map<string, Definition>();
  for (const { root, file, defaultName, skillFolder } of candidates) {
    try {
      if (byName.size === MAX_DEFINITIONS) {
        reporter.skip(`Every file from ${file} on`, `the limit is ${MAX_DEFINITIONS}`);
        break;
      }
      // The model may read all of a skill's folder.
      if (skillFolder && !isWithin(skillFolder, root.boundary ?? '/')) throw new Error('it is outside the project');
      const content = splitFrontMatter(readMarkdown(file, root.boundary));
      const features: string[] = [];
      const definition = parse(
        { ...content, file, defaultName, skillFolder, onUnsupported: (text) => features.push(text) },
        root,
      );
      const winner = byName.get(definition.name);
      // Installers link or copy one skill into the folders of several programs.
      if (winner?.body === definition.body) continue;
      if (winner) throw new Error(`${winner.file} has the same name`);
      byName.set(definition.name, definition);
      for (const feature of features) reporter.unsupported.add(file, feature);
    } catch (error) {
      reporter.skip(file, error);
    }
  }
  return [...byName.values()];
}
