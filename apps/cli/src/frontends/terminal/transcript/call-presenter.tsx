import { stripVTControlCharacters } from 'node:util';
import { type Preview, type Tool, type ToolResult, textOf } from '@helve/core';
import { attempt } from '@helve/system';
import { Code, draw, Output, Prose, safeText, type ToolView } from '@helve/ui';
import { MarkdownLayout } from '@helve/ui/internal';
import { isValidElement, type ReactNode } from 'react';
import type { Agent } from '../../../agent/types.ts';
import { describeInput, resolveCall } from '../../resolve-call.ts';
import { shorten } from '../format.ts';
import { markdownRows } from '../markdown/stream.ts';

const BRIEF_LINES = 4;

/**
 * Draws one call with its tool's view, or else its `render…` hooks, or else its plain text. If one of these throws, the
 * next is used.
 */
export class CallPresenter {
  readonly name: string;
  /** Safe text on one line. */
  readonly subject: string;
  readonly #tool: Tool | undefined;
  readonly #view: ToolView | undefined;
  readonly #input: unknown;

  constructor({ tools, workspace }: Pick<Agent, 'tools' | 'workspace'>, name: string, input: unknown) {
    const call = resolveCall(tools, name, input);
    this.name = oneLine(call.name);
    this.#tool = call.tool;
    this.#view = call.view;
    this.#input = call.input;
    const subject = attempt(() => this.#view?.subject(this.#input, (path) => shorten(path, workspace)));
    this.subject = oneLine(subject ?? this.#renderedUse() ?? describeInput(input));
  }

  get question(): string {
    return this.#view?.question ?? 'Allow this call?';
  }

  summary({ data }: ToolResult): string {
    return data === undefined ? '' : oneLine(attempt(() => this.#view?.summary?.(data, this.#input)) ?? '');
  }

  resultRows(result: ToolResult, expanded: boolean, columns: number): string[] {
    const { data, isError } = result;
    const text = textOf(result);
    const Result = data === undefined ? undefined : this.#view?.Result;
    const plain = (shown: string): ReactNode => <Output text={shown} limit={expanded ? undefined : BRIEF_LINES} />;
    const own = (): string[] | undefined => {
      if (Result) return drawView(<Result {...{ data, text, isError, expanded }} input={this.#input} />, columns);
      const rendered = this.#tool?.renderToolResult?.(withSafeText(result), withSafeText(this.#input));
      if (typeof rendered === 'string') return draw(plain(rendered), columns);
      return isValidElement(rendered) ? draw(rendered, columns) : undefined;
    };
    // A short error is wrapped and not truncated, because its remedy is at the end.
    const isSentence = isError && text.length <= BRIEF_LINES * columns && text.split('\n').length <= BRIEF_LINES;
    return attempt(own) ?? draw(isSentence ? <Prose text={text} tone="muted" /> : plain(text), columns);
  }

  /** Without a preview, the whole input is shown for approval. */
  previewRows(preview: Preview | undefined, columns: number): string[] {
    // An approval requested during a call has no preview, even if the tool defines one.
    const Preview = preview || !this.#tool?.preview ? this.#view?.Preview : undefined;
    const own = (): string[] | undefined =>
      Preview && drawView(<Preview input={this.#input} data={preview?.data} text={preview?.text ?? ''} />, columns);
    const plain = (
      <Code code={preview?.text ?? JSON.stringify(this.#input, null, 2)} language={preview ? '' : 'json'} />
    );
    return attempt(own) ?? draw(plain, columns);
  }

  #renderedUse(): string | undefined {
    return attempt(() => {
      const rendered = this.#tool?.renderToolUse?.(withSafeText(this.#input));
      if (typeof rendered === 'string') return rendered;
      return isValidElement(rendered) ? stripVTControlCharacters(draw(rendered, 200).join(' ')) : undefined;
    });
  }
}

const drawView = (view: ReactNode, columns: number): string[] =>
  draw(<MarkdownLayout value={markdownRows}>{view}</MarkdownLayout>, columns);

const oneLine = (text: string): string => safeText(text.slice(0, 1000).trim()).replace(/ *\n\s*/g, ' ↵ ');

/** Ink passes style and link escapes through, so a custom tool's element receives only safe text. */
function withSafeText<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value), (_, each) => (typeof each === 'string' ? safeText(each) : each));
}
