import type { Tool } from '@helve/core';
import { askUserTool } from '@helve/tool-ask-user';
import { bashTool } from '@helve/tool-bash';
import { editTool } from '@helve/tool-file-edit';
import { readTool } from '@helve/tool-file-read';
import { writeTool } from '@helve/tool-file-write';
import { createGitCommitTool } from '@helve/tool-git-commit';
import { globTool } from '@helve/tool-glob';
import { grepTool } from '@helve/tool-grep';
import { jobTool } from '@helve/tool-job';
import { replaceTool } from '@helve/tool-replace';
import type { Settings } from './setup/settings/settings.ts';

/** The tools that Helve comes with, in the order that the model sees them. */
export function builtInTools(settings: Settings, { canAnswer }: { canAnswer: boolean }): Tool[] {
  return [
    bashTool,
    readTool,
    editTool,
    writeTool,
    globTool,
    grepTool,
    replaceTool,
    createGitCommitTool(settings.value('gitCommit') ?? {}),
    jobTool,
    ...(canAnswer ? [askUserTool] : []),
  ];
}

/** The first sentence of its description. */
export const summaryOf = ({ description }: Tool): string => description.trim().split(/(?<=\.)\s|\n/, 1)[0] ?? '';
