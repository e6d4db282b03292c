export { Code } from './Code.tsx';
export { Diff, lineCounts } from './diff/Diff.tsx';
export { draw, Rows, useColumns } from './draw.tsx';
export { Highlighter, loadHighlighter } from './highlight.ts';
export { Output } from './Output.tsx';
export { Prose } from './Prose.tsx';
export { style } from './style.ts';
export { clip, count, fold, hang, safeText, wrap } from './text.ts';
export type { PreviewProps, ResultProps, ToolView } from './view.ts';
