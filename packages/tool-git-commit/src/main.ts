import { buildTool, effect, type Tool } from '@helve/core';
import { Attempts } from './commit/attempts.ts';
import { commitCommand } from './commit/command.ts';
import { commit } from './commit/commit.ts';
import { NAME } from './constants.ts';
import { openRepository } from './git/repository.ts';
import { grantsFor } from './plan/grants.ts';
import { planCommit } from './plan/plan.ts';
import { previewOf } from './plan/preview.ts';
import { promptFor } from './prompt.ts';
import {
  type CommitRequest,
  type GitCommitData,
  type GitCommitInput,
  type GitCommitPreview,
  type GitCommitSettings,
  inputSchema,
} from './types.ts';
import { withDefaults } from './utils.ts';
import { validate } from './validation.ts';

export type {
  Author,
  ChangedFile,
  Finding,
  GitCommitData,
  GitCommitInput,
  GitCommitPreview,
  GitCommitSettings,
  Operation,
} from './types.ts';
export { gitCommitSettingsSchema } from './types.ts';

type GitCommitTool = Tool<GitCommitInput, GitCommitData, GitCommitPreview, typeof NAME>;

/**
 * Creates a GitCommit tool with custom settings. Throws if a setting is unknown or out of range.
 *
 * @example
 * const tool = createGitCommitTool({ maxSubjectLength: 50, protectedBranches: ['main', 'release/*'] });
 */
export function createGitCommitTool(overrides: GitCommitSettings = {}): GitCommitTool {
  const settings = withDefaults(overrides);
  const requestOf = (input: GitCommitInput): CommitRequest => ({ ...input, settings });
  const attempts = new Attempts();

  return buildTool({
    name: NAME,
    description: promptFor(settings),
    inputSchema,
    // So that one reply can edit, test and commit, without committing what failed.
    isBarrier: true,

    async effects(input, context) {
      const repository = await context.once(openRepository, input);
      if (!input.amend) attempts.started(repository, context);
      const grants = await grantsFor(requestOf(input), repository, attempts.isAmendSuspect(repository, context));
      return [effect.exec(commitCommand(input)), ...grants.map(({ name, reason }) => effect.grant(name, reason))];
    },

    validateInput: (input, context) => validate(requestOf(input), context),

    async preview(input, context) {
      const request = requestOf(input);
      return previewOf(request, await context.once(planCommit, request));
    },

    async *call(input, context) {
      const request = requestOf(input);
      const plan = await context.once(planCommit, request);
      const result = yield* commit(request, plan, context);
      if (result.data) attempts.succeeded(result.data.hash, plan.repository, context);
      return result;
    },
  });
}

/** Commits exactly what was approved. */
export const gitCommitTool: GitCommitTool = createGitCommitTool();
