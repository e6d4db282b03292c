import type { ReactNode } from 'react';

export interface ResultProps<Input, Data> {
  input: Input;
  data: Data;
  /** The text that was sent to the model. */
  text: string;
  isError: boolean;
  /** Whether the user asked for the full result. If not, show only a few rows. */
  expanded: boolean;
}

export interface PreviewProps<Input, PreviewData> {
  input: Input;
  data: PreviewData;
  /** The preview as plain text. */
  text: string;
}

/**
 * How a tool's calls look. The call's plain text is used for any part that is omitted, and for a result with no `data`.
 * The host makes the returned strings safe; inside an element, use this package's components or `safeText`.
 *
 * @example
 * export const countView: ToolView<{ path: string }, { words: number }> = {
 *   subject: ({ path }, shorten) => shorten(path),
 *   summary: ({ words }) => count(words, 'word'),
 * };
 */
export interface ToolView<Input = unknown, Data = unknown, PreviewData = unknown> {
  /** What the call is about, shown beside the tool's name. `shorten` gives a path as the user would write it. */
  subject(input: Input, shorten: (path: string) => string): string;
  /** The outcome in a few words, shown after the subject. */
  summary?(data: Data, input: Input): string;
  /** The details under that line. Return null if the summary is enough. */
  Result?(props: ResultProps<Input, Data>): ReactNode;
  /** What the user is asked, such as "Run this command?". */
  question?: string;
  /** What the user approves. Show all of it: the host scrolls. The host also shows the preview's warnings. */
  Preview?(props: PreviewProps<Input, PreviewData>): ReactNode;
}
