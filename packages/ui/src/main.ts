export { Code, type CodeProps } from './Code.tsx';
export { Diff, type DiffProps, lineCounts } from './diff/Diff.tsx';
export { draw, useColumns } from './draw.tsx';
export { loadHighlighter } from './highlight.ts';
export { Output, type OutputProps } from './Output.tsx';
export { Prose, type ProseProps } from './Prose.tsx';
export { style } from './style.ts';
export { count, safeText } from './text.ts';
export type { PreviewProps, ResultProps, ToolView } from './view.ts';
