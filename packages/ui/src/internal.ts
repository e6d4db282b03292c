// For Helve's own terminal, which lays out rows itself. Unlike the main entry, it may change in any release.
export { Rows } from './draw.tsx';
export { Highlighter } from './highlight.ts';
export { MarkdownLayout } from './Markdown.tsx';
export { proseRows } from './Prose.tsx';
export { hangingIndent, truncateRow, wrap, wrapCode } from './text.ts';
