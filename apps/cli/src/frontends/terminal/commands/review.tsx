import path from 'node:path';
import { limitList } from '@helve/core';
import { count, loadHighlighter, Prose, style } from '@helve/ui';
import { Text } from 'ink';
import { joinWithDots, shorten, shownPath } from '../format.ts';
import { ChangeSummary, compareFiles, describeChanges, Hunks } from '../review/changes.tsx';
import { ReviewDialog } from '../review/ReviewDialog.tsx';
import { Review } from '../review/review.ts';
import type { CommandContext } from './command.ts';

const NO_CHANGES = 'This conversation has changed nothing';
const MAX_NAMED_REVERTS = 5;
/** `/diff` prints to scrollback, which holds only so much. */
const MAX_DIFF = { files: 100, rows: 5000 };

export async function review({ agent, transcript, dialogs }: CommandContext, scope: string): Promise<void> {
  if (scope && scope !== 'all') throw new Error('Write it as /review for the last turn, or as /review all.');
  const state = new Review(agent);
  await Promise.all([state.load(scope ? 'conversation' : 'lastTurn'), loadHighlighter()]);
  if (state.files.length === 0 && !scope) await state.load('conversation');
  if (state.files.length === 0) return transcript.notice(`${NO_CHANGES}.`);
  await dialogs.open<void>((close) => new ReviewDialog(state, close));

  const { reverts } = state;
  if (reverts.length === 0) return transcript.notice('Nothing was reverted.');
  const paths = limitList([...new Set(reverts.map(({ path }) => path))], MAX_NAMED_REVERTS, shownPath).join(', ');
  const redo = reverts.length > 1 ? 'Each /redo brings one back.' : '/redo brings it back.';
  transcript.showText(`Reverted ${count(reverts.length, 'change')} in ${paths}. ${redo}`);
}

export async function showDiff({ agent, transcript }: CommandContext, argument: string): Promise<void> {
  const typed = argument.replace(/^@/, '').replace(/^(["'])(.*)\1$/s, '$2');
  const wanted = path.resolve(agent.workspace, typed);
  const isWanted = (file: string): boolean =>
    !typed || `${path.resolve(agent.workspace, file)}/`.startsWith(`${wanted}/`);
  const [files] = await Promise.all([agent.changes('conversation'), loadHighlighter()]);
  const changes = await compareFiles(files.filter((file) => isWanted(file.path)));
  if (changes.length === 0)
    return transcript.notice(`${NO_CHANGES}${typed && ` in ${shorten(wanted, agent.workspace)}`}.`);

  const listed = changes.slice(0, MAX_DIFF.files);
  for (const change of listed) change.diff ??= await change.file.diff();
  transcript.show(<ChangeSummary changes={changes} limit={MAX_DIFF.files} />);
  const limit = Math.ceil(MAX_DIFF.rows / listed.length);
  const lines = listed.flatMap(({ diff }) => diff?.hunks ?? []).reduce((sum, hunk) => sum + hunk.lines.length, 0);
  for (const { file, diff } of listed) {
    transcript.show(
      <>
        <Prose text={shownPath(file.path)} tone="strong" />
        <Prose text={diff?.note ?? ''} tone="muted" />
        <Hunks path={file.path} hunks={diff?.hunks ?? []} limit={lines > MAX_DIFF.rows ? limit : undefined} />
      </>,
    );
  }
  const unlisted = changes.length - listed.length;
  if (unlisted > 0) transcript.notice(`… ${count(unlisted, 'more file')}. /diff PATH and /review all show the rest.`);
}

/** The line that ends a turn that changed something. */
export async function showTurnChanges({
  agent,
  transcript,
}: Pick<CommandContext, 'agent' | 'transcript'>): Promise<void> {
  const changes = await compareFiles(await agent.changes('currentTurn'));
  if (changes.length > 0)
    transcript.show(<Text>{joinWithDots(describeChanges(changes), style.accent('/review'))}</Text>);
}
