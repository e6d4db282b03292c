import type { Tool } from '@helve/core';
import { type AgentToolOptions, createAgentTool, type SubagentType } from '@helve/tool-agent';
import { askUserTool } from '@helve/tool-ask-user';
import { bashTool } from '@helve/tool-bash';
import { exitPlanModeTool } from '@helve/tool-exit-plan-mode';
import { editTool } from '@helve/tool-file-edit';
import { readTool } from '@helve/tool-file-read';
import { writeTool } from '@helve/tool-file-write';
import { createGitCommitTool, type GitCommitSettings } from '@helve/tool-git-commit';
import { globTool } from '@helve/tool-glob';
import { createGrepTool } from '@helve/tool-grep';
import { jobTool } from '@helve/tool-job';
import { replaceTool } from '@helve/tool-replace';
import { createSkillTool, type Skill } from '@helve/tool-skill';
import { webFetchTool } from '@helve/tool-web-fetch';

interface BuiltInOptions {
  gitCommit?: GitCommitSettings;
  /** Someone can answer the model's questions. */
  canAnswer?: boolean;
  /** False if other programs read the results, which then keep the formats that those programs may parse. */
  isForAgent?: boolean;
}

/** The tools that Helve comes with, in the order that the model sees them. */
export function builtInTools({ gitCommit = {}, canAnswer = false, isForAgent = true }: BuiltInOptions = {}): Tool[] {
  return [
    bashTool,
    readTool,
    editTool,
    writeTool,
    globTool,
    createGrepTool({ headings: isForAgent }),
    replaceTool,
    createGitCommitTool(gitCommit),
    jobTool,
    webFetchTool,
    // ExitPlanMode is offered in every mode, because a change in the list of tools would lose the prompt cache.
    ...(canAnswer ? [askUserTool, exitPlanModeTool] : []),
  ];
}

/**
 * The tools that call back into a running agent. They follow the others, and each is offered only if it has work.
 * ToolSearch is one too, but agent/mcp/server-tools.ts adds it, because the need for it is known only later.
 */
export function agentBoundTools<Type extends SubagentType>(parts: {
  skills: readonly Skill[];
  subagents?: AgentToolOptions<Type>;
}): Tool[] {
  const { skills, subagents } = parts;
  return [...(skills.length ? [createSkillTool(skills)] : []), ...(subagents ? [createAgentTool(subagents)] : [])];
}

/** The tools whose descriptions list the user's own definitions, and so can differ in a resumed conversation. */
export const TOOLS_THAT_LIST_DEFINITIONS: readonly string[] = ['Skill', 'Agent'];

/** The first sentence of its description. */
export const summaryOf = ({ description }: Tool): string => description.trim().split(/(?<=\.)\s|\n/, 1)[0] ?? '';
