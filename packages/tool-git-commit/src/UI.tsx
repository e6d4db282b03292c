import { count, Diff, lineCounts, Output, Prose, safeText, type ToolView, useColumns } from '@helve/ui';
import { Box, Text } from 'ink';
import type { ReactNode } from 'react';
import type { ChangedFile, GitCommitData, GitCommitInput, GitCommitPreview } from './types.ts';
import { describeAuthor, describeBranch, describeOthersChanges, subjectOf } from './utils.ts';

const BRIEF_FILES = 5;
/** Fits a subject of 72 columns, plus the box's borders and padding. */
const BOX_COLUMNS = 76;
const STATUS_LETTERS = { added: 'A', modified: 'M', deleted: 'D', renamed: 'R' } as const;

export const gitCommitView: ToolView<GitCommitInput, GitCommitData, GitCommitPreview> = {
  subject: ({ message }) => subjectOf(message.trim()),

  summary: ({ shortHash, branch, amended }) =>
    `${amended ? 'amended as ' : ''}${shortHash} on ${describeBranch(branch)}`,

  Result: ({ data: { files, hookChanges, notices }, expanded }) => (
    <>
      <Output text={formatFiles(files)} limit={expanded ? undefined : BRIEF_FILES} />
      {hookChanges.length > 0 && (
        <Prose text={`A hook changed ${hookChanges.map(({ path }) => path).join(', ')}.`} tone="warning" />
      )}
      <Prose text={notices.join('\n')} tone="muted" />
    </>
  ),

  question: 'Make this commit?',

  Preview: ({ data: { message, branch, author, files, diff, isDiffComplete, byOthers } }) => (
    <>
      {byOthers && (
        <Prose
          text={`${describeOthersChanges(byOthers)}${byOthers.diffLines.length ? ' They are marked with ! below.' : ''}`}
          tone="warning"
        />
      )}
      <MessageBox message={message} />
      <Prose text={`${count(files.length, 'file')} on ${describeBranch(branch)}, by ${describeAuthor(author)}`} />
      <Output text={formatFiles(files)} />
      {!isDiffComplete && <Prose text="The diff below leaves out what is very large or secret." tone="warning" />}
      <Box flexDirection="column" marginTop={diff ? 1 : 0}>
        <Diff diff={diff} flagged={byOthers?.diffLines} />
      </Box>
    </>
  ),
};

function MessageBox({ message }: { message: string }): ReactNode {
  const [subject, ...body] = safeText(message.trimEnd()).split('\n');
  const width = Math.min(BOX_COLUMNS, useColumns());
  return (
    <Box flexDirection="column" width={width} paddingX={1} borderStyle="round" borderDimColor>
      <Text bold>{subject}</Text>
      {body.length > 0 && <Text>{body.join('\n')}</Text>}
    </Box>
  );
}

function formatFiles(files: ChangedFile[]): string {
  const lineOf = ({ status, path, oldPath, lines }: ChangedFile): string =>
    `${STATUS_LETTERS[status]} ${oldPath ? `${oldPath} → ` : ''}${path}${lines ? `  ${lineCounts(lines)}` : ''}`;
  // A line break in a file name must not look like another entry.
  return files.map((file) => safeText(lineOf(file)).replaceAll('\n', '␊')).join('\n');
}
