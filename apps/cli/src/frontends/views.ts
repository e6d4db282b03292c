import type { ToolKind } from '@agentclientprotocol/sdk';
import { agentView } from '@helve/tool-agent/ui';
import { askUserView } from '@helve/tool-ask-user/ui';
import { bashView } from '@helve/tool-bash/ui';
import { exitPlanModeView } from '@helve/tool-exit-plan-mode/ui';
import { editView } from '@helve/tool-file-edit/ui';
import { readView } from '@helve/tool-file-read/ui';
import { writeView } from '@helve/tool-file-write/ui';
import { gitCommitView } from '@helve/tool-git-commit/ui';
import { globView } from '@helve/tool-glob/ui';
import { grepView } from '@helve/tool-grep/ui';
import { jobView } from '@helve/tool-job/ui';
import { replaceView } from '@helve/tool-replace/ui';
import { skillView } from '@helve/tool-skill/ui';
import { toolSearchView } from '@helve/tool-tool-search/ui';
import { webFetchView } from '@helve/tool-web-fetch/ui';
import type { ToolView } from '@helve/ui';
import type { CustomTool } from '../setup/extensions/custom-tools.ts';

/** Each tool's view, by the tool's name. A tool that is not here gets the generic one. */
const VIEWS: ReadonlyMap<string, ToolView> = new Map<string, ToolView>([
  ['Agent', agentView],
  ['AskUserQuestion', askUserView],
  ['Bash', bashView],
  ['Edit', editView],
  ['ExitPlanMode', exitPlanModeView],
  ['GitCommit', gitCommitView],
  ['Glob', globView],
  ['Grep', grepView],
  ['Job', jobView],
  ['Read', readView],
  ['Replace', replaceView],
  ['Skill', skillView],
  ['ToolSearch', toolSearchView],
  ['WebFetch', webFetchView],
  ['Write', writeView],
]);

/** A custom tool can supply its own view. */
export const viewFor = (tool: CustomTool['tool']): ToolView | undefined => tool.view ?? VIEWS.get(tool.name);

/** What each tool does, in the terms by which an editor chooses an icon. A tool that is not here is `other`. */
const KINDS: ReadonlyMap<string, ToolKind> = new Map<string, ToolKind>([
  ['Agent', 'think'],
  ['Bash', 'execute'],
  ['Edit', 'edit'],
  ['ExitPlanMode', 'switch_mode'],
  ['Glob', 'search'],
  ['Grep', 'search'],
  ['Read', 'read'],
  ['Replace', 'edit'],
  ['WebFetch', 'fetch'],
  ['Write', 'edit'],
]);

export const kindOf = (toolName: string): ToolKind => KINDS.get(toolName) ?? 'other';
