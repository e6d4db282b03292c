export type ImageType = 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';

export type ContentPart = { type: 'text'; text: string } | { type: 'image'; mediaType: ImageType; base64: string };

export interface ToolResult<Data = unknown> {
  /** What the model reads. */
  content: string | ContentPart[];
  /** Plain JSON for views and programs. Absent when the call was refused or threw. */
  data?: Data;
  isError: boolean;
}

/** What a tool returns: a result, or just its text. */
export type ToolReturn<Data = unknown> = string | (Omit<ToolResult<Data>, 'isError'> & { isError?: boolean });

/** The state of a running call. Each report replaces the previous one. */
export interface Progress {
  /** The stage, in a few words. */
  message?: string;
  /** The last lines of live output. */
  output?: string;
}

/** What the user is asked to approve. */
export interface Preview<Data = unknown> {
  /** The complete preview as plain text, for a program that has no view for this tool. */
  text: string;
  warnings?: string[];
  /** Plain JSON for the tool's view. */
  data?: Data;
  /** The call stops if this differs after the approval. The default is `text`. */
  fingerprint?: string;
}

/** With `overridable`, the user may let the call run anyway. No rule, mode or model can. */
export type Validation = { ok: true } | { ok: false; message: string; overridable?: boolean };

/** A result's text, with a marker in place of each image. */
export function textOf({ content }: Pick<ToolResult, 'content'>): string {
  if (typeof content === 'string') return content;
  return content.map((part) => (part.type === 'text' ? part.text : `[${part.mediaType}]`)).join('\n');
}
