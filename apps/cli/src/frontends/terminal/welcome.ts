import { safeText, style } from '@helve/ui';
import { proseRows, truncateRow } from '@helve/ui/internal';
import { version } from '../../../package.json';
import type { Agent } from '../../agent/types.ts';
import { definitionRows } from './definition-list.ts';
import { shorten } from './format.ts';

const THINGS_TO_TRY = [
  ['!git status', 'Run a command'],
  ['!touch note, then /undo', 'Undo what it did'],
  ['/tool Glob {"pattern":"*"}', 'Call a tool yourself'],
  ['/tools', 'See them all'],
] as const;

/** The first screen does not use Ink, whose first layout takes a quarter of the start-up time. */
export function welcomeRows(agent: Agent, columns: number): string[] {
  const folder = truncateRow(safeText(shorten(agent.workspace)), columns - `Helve ${version}  `.length, 'start');
  const rows = [
    `${style.strong('Helve')} ${style.muted(version)}  ${folder}`,
    ...proseRows({ text: '/help for commands and keys · @ for files · ! for shell', tone: 'muted' }, columns),
  ];
  const { connectionAdvice } = agent.status();
  if (!connectionAdvice) return rows;
  const advice = proseRows({ text: connectionAdvice, tone: 'warning' }, columns);
  return [...rows, '', ...advice, '', 'These need no model:', ...definitionRows(THINGS_TO_TRY, columns)];
}
