import type { ToolCallContent } from '@agentclientprotocol/sdk';
import { safeText } from '@helve/ui';

const MAX_TITLE_LENGTH = 200;

/** Editors render text as Markdown. In a code block, none of it can be hidden or become a link or an image. */
export function fenced(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}\n${safeText(text).trimEnd()}\n${fence}`;
}

export const markdownContent = (text: string): ToolCallContent => ({
  type: 'content',
  content: { type: 'text', text },
});

export const plainContent = (text: string): ToolCallContent[] => (text.trim() ? [markdownContent(fenced(text))] : []);

/** Safe text on one line. */
export function titleOf(text: string): string {
  const line = safeText(text.trim().slice(0, MAX_TITLE_LENGTH).toWellFormed()).replace(/ *\n\s*/g, ' ↵ ');
  return text.trim().length > MAX_TITLE_LENGTH ? `${line}…` : line;
}
