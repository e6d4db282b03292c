import { Box, renderToString, Text, useStdout } from 'ink';
import { createContext, type ReactNode, use } from 'react';

interface Canvas {
  columns: number;
  /** The rows of each `Rows` element, by the number in its placeholder. */
  blocks: (readonly string[])[];
}

const CanvasContext = createContext<Canvas | undefined>(undefined);
const PLACEHOLDER = /\u{10FFFD}(\d+)\u{10FFFD}/u;

/** Renders an element once and returns its rows. An error in the element is rethrown. */
export function draw(element: ReactNode, columns: number): string[] {
  const canvas: Canvas = { columns, blocks: [] };
  const output = renderToString(
    <CanvasContext value={canvas}>
      <Box flexDirection="column">{element}</Box>
    </CanvasContext>,
    { columns },
  );
  if (output === '') return [];
  return output.split('\n').flatMap((row) => {
    const placeholder = PLACEHOLDER.exec(row);
    const block = placeholder && canvas.blocks[Number(placeholder[1])];
    return block ? block.map((each) => row.slice(0, placeholder.index) + each) : [row];
  });
}

/** How many columns an element may fill. */
export function useColumns(): number {
  const { stdout } = useStdout();
  return use(CanvasContext)?.columns ?? (stdout as { columns?: number }).columns ?? 80;
}

/**
 * Rows that are already safe, styled and short enough, with nothing to their right.
 * Ink composes cell by cell, which takes seconds for a long diff, so `draw` hands it one placeholder row instead.
 */
export function Rows({ rows }: { rows: readonly string[] }): ReactNode {
  const canvas = use(CanvasContext);
  if (rows.length === 0) return null;
  return <Text>{canvas ? `\u{10FFFD}${canvas.blocks.push(rows) - 1}\u{10FFFD}` : rows.join('\n')}</Text>;
}
