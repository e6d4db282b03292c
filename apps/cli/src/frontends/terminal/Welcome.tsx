import { Prose, safeText, style, useColumns } from '@helve/ui';
import { truncateRow } from '@helve/ui/internal';
import { Box, Text } from 'ink';
import type { ReactNode } from 'react';
import { version } from '../../../package.json';
import { DefinitionList } from './DefinitionList.tsx';
import { shorten } from './format.ts';

const THINGS_TO_TRY = [
  ['!git status', 'Run a command'],
  ['!touch note, then /undo', 'Undo what it did'],
  ['/tool Glob {"pattern":"*"}', 'Call a tool yourself'],
  ['/tools', 'See them all'],
] as const;

export function Welcome({ workspace, connectionAdvice }: { workspace: string; connectionAdvice?: string }): ReactNode {
  const name = `${style.strong('Helve')} ${style.muted(version)}`;
  const folder = truncateRow(safeText(shorten(workspace)), useColumns() - `Helve ${version}  `.length, 'start');
  return (
    <Box flexDirection="column" gap={1}>
      <Box flexDirection="column">
        <Text>{`${name}  ${folder}`}</Text>
        <Prose text="/help for commands and keys · @ for files · ! for shell" tone="muted" />
      </Box>
      {connectionAdvice && (
        <>
          <Prose text={connectionAdvice} tone="warning" />
          <Box flexDirection="column">
            <Text>These need no model:</Text>
            <DefinitionList entries={THINGS_TO_TRY} />
          </Box>
        </>
      )}
    </Box>
  );
}
