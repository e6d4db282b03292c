import type { IBufferCell, IBufferLine, Terminal } from '@xterm/headless';

const CELL = { width: 8.4, height: 19 };
const PADDING = 20;
const BACKGROUND = '#14161b';
const FOREGROUND = '#d9dde5';
const PALETTE = ['#14161b', '#f0787e', '#8fcf8a', '#e6c277', '#7db3f0', '#c9a0f0', '#6fcbd6', '#d9dde5'];
const CUBE_LEVELS = ['00', '5f', '87', 'af', 'd7', 'ff'];
const FONTS = "ui-monospace, 'SF Mono', Menlo, Consolas, 'DejaVu Sans Mono', monospace";

/** Fonts leave gaps between these, so they are drawn as lines. Each is a path from the middle of its cell. */
const { width: W, height: H } = CELL;
const STROKES: Record<string, string> = {
  '─': `m${-W / 2} 0h${W}`,
  '│': `m0 ${-H / 2}v${H}`,
  '╭': `m0 ${H / 2}q0 ${-H / 2} ${W / 2} ${-H / 2}`,
  '╮': `m0 ${H / 2}q0 ${-H / 2} ${-W / 2} ${-H / 2}`,
  '╰': `m0 ${-H / 2}q0 ${H / 2} ${W / 2} ${H / 2}`,
  '╯': `m0 ${-H / 2}q0 ${H / 2} ${-W / 2} ${H / 2}`,
};

interface TextRun {
  column: number;
  text: string;
  colour: string;
  attributes: string;
  isInverse: boolean;
  isStroke: boolean;
}

/** Draws the emulated screen, down to its last row that is not empty. */
export function toSvg({ buffer: { active }, cols, rows }: Terminal, title: string): string {
  const lines = Array.from({ length: rows }, (_, row) => runsOf(active.getLine(active.baseY + row), cols));
  const size = `width="${round(cols * W + 2 * PADDING)}" height="${(lines.findLastIndex((runs) => runs.length > 0) + 1) * H + 2 * PADDING}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="${FONTS}" font-size="14" role="img">`,
    `<title>${escapeXml(title)}</title>`,
    `<rect ${size} rx="10" fill="${BACKGROUND}"/>`,
    ...lines.flatMap((runs, row) => runs.map((run) => shapeOf(run, PADDING + row * H))),
    '</svg>\n',
  ].join('\n');
}

/** Each word is placed by itself, so the columns line up in any font. */
function runsOf(line: IBufferLine | undefined, columns: number): TextRun[] {
  const runs: TextRun[] = [];
  for (let column = 0; column < columns; column++) {
    const cell = line?.getCell(column);
    if (!cell || (!cell.getChars().trim() && !cell.isInverse())) continue;
    const run = runOf(cell, column);
    const last = runs.at(-1);
    const styleOf = ({ column: _, text: __, ...cellStyle }: TextRun): string => JSON.stringify(cellStyle);
    if (last && last.column + last.text.length === column && styleOf(last) === styleOf(run)) last.text += run.text;
    else runs.push(run);
  }
  return runs;
}

function runOf(cell: IBufferCell, column: number): TextRun {
  const text = cell.getChars() || ' ';
  return {
    column,
    text,
    colour: cell.isFgPalette() ? colourOf(cell.getFgColor()) : FOREGROUND,
    attributes: [cell.isBold() && ' font-weight="bold"', cell.isDim() && ' opacity=".55"'].filter(Boolean).join(''),
    isInverse: cell.isInverse() !== 0,
    isStroke: text in STROKES,
  };
}

/** After the 16 theme colours, the 256-colour table is a cube with six levels of red, green and blue. */
function colourOf(index: number): string {
  if (index < 16) return PALETTE[index % 8] ?? FOREGROUND;
  return `#${[36, 6, 1].map((step) => CUBE_LEVELS[Math.floor((index - 16) / step) % 6]).join('')}`;
}

function shapeOf({ column, text, colour, attributes, isInverse, isStroke }: TextRun, top: number): string {
  const x = (offset: number): number => round(PADDING + (column + offset) * W);
  if (isStroke) {
    const path = [...text].map((character, at) => `M${x(at + 0.5)} ${top + H / 2}${STROKES[character]}`).join('');
    return `<path d="${path}" fill="none" stroke="${colour}"${attributes}/>`;
  }
  const width = round(text.length * W);
  const background = isInverse
    ? `<rect x="${x(0)}" y="${top + 1}" width="${width}" height="${H - 2}" fill="${colour}"/>`
    : '';
  const fill = isInverse ? BACKGROUND : colour;
  return `${background}<text x="${x(0)}" y="${top + 14}" textLength="${width}" fill="${fill}" xml:space="preserve"${attributes}>${escapeXml(text)}</text>`;
}

const round = (value: number): number => Math.round(value * 10) / 10;
const escapeXml = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
