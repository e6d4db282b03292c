import path from 'node:path';
import type { ToolCallContent, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { ContentPart, Preview, ToolResult } from '@helve/core';
import { attempt } from '@helve/system';
import type { Agent } from '../../agent/types.ts';
import { describeInput, type ResolvedCall, resolveCall } from '../resolve-call.ts';
import { kindOf } from '../views.ts';
import { plainContent, titleOf } from './content.ts';
import { diffsIn, hunksOf } from './diffs.ts';
import type { CallDescription } from './editor.ts';

export interface Project {
  agent: Pick<Agent, 'tools' | 'workspace' | 'workingFolder'>;
  /** The workspace as the editor names it, which may be through a link. */
  cwd: string;
}

type Details = Pick<CallDescription, 'content' | 'locations'>;

/** Describes one call for an editor, from its tool's view and data. */
export class CallPresenter {
  readonly #project: Project;
  readonly #call: ResolvedCall;
  readonly #folder: string;

  /** The call's paths are relative to `folder`. A subagent has its own. */
  constructor(project: Project, name: string, input: unknown, folder = project.agent.workingFolder) {
    this.#folder = folder;
    this.#project = project;
    this.#call = resolveCall(project.agent.tools, name, input);
  }

  describe(): CallDescription {
    const { name, input, tool, view } = this.#call;
    // A view passes each path in its subject through `shorten`, and those are the call's locations.
    const files: string[] = [];
    const shorten = (file: string): string => {
      files.push(file);
      return this.#inWorkspace(file) ?? file;
    };
    const own = attempt(() => view?.subject(input, shorten) ?? tool?.renderToolUse?.(input));
    const subject = typeof own === 'string' ? own : describeInput(input);
    const kind = kindOf(name);
    return {
      // Editors show the title of this kind as a command line.
      title: titleOf(kind === 'execute' && view ? subject : `${name} ${subject}`),
      name,
      kind,
      rawInput: input,
      locations: files.map((file) => ({ path: this.#absolute(file) })),
    };
  }

  /** All that the user approves. Without a preview, that is the whole input. */
  preview(preview: Preview | undefined): Details {
    const { input } = this.#call;
    const text =
      preview?.text ??
      Object.entries(input ?? {})
        .map(describeField)
        .join('\n');
    return this.#diffs(preview?.data) ?? { content: plainContent(text) };
  }

  result({ content, data, isError }: ToolResult): Details & Pick<ToolCallUpdate, 'status'> {
    const { tool, input } = this.#call;
    // The diffs of a dry run would look like changes that were made.
    const diffs = isError || attempt(() => tool?.isReadOnly(input)) ? undefined : this.#diffs(data);
    const warnings = diffsIn(data).flatMap(({ warning = '' }) => plainContent(warning));
    const parts: ContentPart[] = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    return {
      status: isError ? 'failed' : 'completed',
      ...diffs,
      content: diffs ? [...diffs.content, ...warnings] : parts.flatMap(contentOf),
    };
  }

  #diffs(data: unknown): Required<Details> | undefined {
    const hunks = diffsIn(data).flatMap((file) => hunksOf({ ...file, path: this.#absolute(file.path) }));
    if (hunks.length === 0) return undefined;
    return {
      content: hunks.map(({ path, oldText, newText }) => ({ type: 'diff', path, oldText, newText })),
      locations: hunks.map(({ path, line }) => ({ path, line })),
    };
  }

  #absolute(file: string): string {
    return path.resolve(this.#project.cwd, this.#inWorkspace(file) ?? path.resolve(this.#folder, file));
  }

  /** The path relative to the workspace, if it is inside it. */
  #inWorkspace(file: string): string | undefined {
    const { cwd, agent } = this.#project;
    return [agent.workspace, cwd]
      .map((root) => path.relative(root, path.resolve(this.#folder, file)) || '.')
      .find((relative) => relative.split('/')[0] !== '..');
  }
}

const describeField = ([name, value]: [string, unknown]): string =>
  `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`;

function contentOf(part: ContentPart): ToolCallContent[] {
  if (part.type === 'text') return plainContent(part.text);
  return [{ type: 'content', content: { type: 'image', mimeType: part.mediaType, data: part.base64 } }];
}
