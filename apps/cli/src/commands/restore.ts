import path from 'node:path';
import type { Author, Checkpoints, Restoration } from '@helve/checkpoint';
import { limitList, messageOf, quoteIfUnprintable } from '@helve/core';
import { isWithin } from '@helve/core/guard';
import { attempt } from '@helve/system';
import { ConversationStore } from '../agent/conversation/store.ts';
import { UserError } from '../agent/errors.ts';
import { openCheckpoints } from '../agent/toolset.ts';
import { workspacesAround } from '../agent/workspace-id.ts';
import { print, warn } from '../frontends/print.ts';
import type { Flags } from '../setup/flags.ts';
import { dataPath } from '../setup/locations.ts';
import { workspaceOf } from '../setup/settings/flags.ts';
import { finishBeforeExit, onShutdown } from '../setup/shutdown.ts';

type Direction = 'undo' | 'redo';

interface RestoreFlags {
  force?: boolean;
  rest?: boolean;
  dryRun?: boolean;
  session?: string;
  keep?: string[];
}

const MAX_LISTED = 20;

/** `helve undo` and `helve redo`. They read no settings, so they work even if the settings are broken. */
export async function restore(
  direction: Direction,
  { session, keep, ...options }: RestoreFlags,
  flags: Flags,
): Promise<number> {
  const folder = workspaceOf(flags);
  const candidates = workspacesAround(folder, dataPath());
  const { workspace, author } =
    session === undefined
      ? { workspace: await latestOf(candidates, options.rest ? 'redo' : direction), author: undefined }
      : findConversation(candidates, session);
  const kept = keep?.map((name) => {
    const file = path.resolve(folder, name);
    return isWithin(file, workspace) ? path.relative(workspace, file) : file;
  });
  const result = await withCheckpoints(workspace, (checkpoints) =>
    checkpoints[direction]({ ...options, author, keep: kept }),
  );
  const place = workspace === folder ? '' : `In ${quoteIfUnprintable(workspace)}:\n`;
  if (!result.ok) throw new UserError(place + result.message);
  print(place + result.message + unnamedNote(result, options.dryRun));
  return 0;
}

/** The workspace that has the newest entry to reverse, or else the first. */
async function latestOf(workspaces: [string, ...string[]], direction: Direction): Promise<string> {
  let latest = { workspace: workspaces[0], changedAt: 0 };
  for (const workspace of workspaces.length > 1 ? workspaces : []) {
    const { changedAt = 0 } = await withCheckpoints(workspace, (checkpoints) =>
      checkpoints[direction]({ dryRun: true, force: true }),
    );
    if (changedAt > latest.changedAt) latest = { workspace, changedAt };
  }
  return latest.workspace;
}

function findConversation(workspaces: [string, ...string[]], id: string): { workspace: string; author: Author } {
  const storeOf = (workspace: string): ConversationStore => new ConversationStore(workspace, dataPath(), warn);
  const workspace = workspaces.find((each) => attempt(() => storeOf(each).resolveId(id))) ?? workspaces[0];
  return { workspace, author: storeOf(workspace).authorOf(id) };
}

async function withCheckpoints(
  workspace: string,
  use: (checkpoints: Checkpoints) => Promise<Restoration>,
): Promise<Restoration> {
  const checkpoints = openCheckpoints(workspace, dataPath());
  onShutdown(() => checkpoints.close());
  return finishBeforeExit(use(checkpoints)).catch((error) => {
    throw new UserError(messageOf(error));
  });
}

function unnamedNote({ unnamed }: Restoration, isDryRun: boolean | undefined): string {
  if (!unnamed) return '';
  return [
    '\nThese files changed while a command ran that did not name them:',
    ...limitList(unnamed.map(quoteIfUnprintable), MAX_LISTED).map((name) => `  ${name}`),
    `If you saved one of them, ${isDryRun ? '' : 'redo, and then '}undo with --keep PATH.`,
  ].join('\n');
}
