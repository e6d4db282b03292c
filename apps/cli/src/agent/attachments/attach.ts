import fs from 'node:fs';
import { IMAGE_LIMITS, messageOf, type ToolResult, textOf } from '@helve/core';
import type { Block } from '@helve/model';
import type { Runtime } from '@helve/runtime';
import { attempt } from '@helve/system';
import { blockOf, runCalls } from '../calls.ts';
import { noteBlock } from '../conversation/blocks.ts';
import type { AgentEvent } from '../events.ts';
import { attachFromServers } from '../mcp/attach.ts';
import { resizeImage } from '../resize-image.ts';
import type { TurnContext } from '../turn-context.ts';
import type { Attachments } from '../types.ts';
import { promptMentions, resolveMention } from './mentions.ts';

const MAX_FILES = 10;

type Blocks = AsyncGenerator<AgentEvent, Block[]>;

interface Attached {
  /** They go before the prompt. */
  blocks: Block[];
  /** Their folders' instructions are due once the prompt is stored. */
  filesRead: Set<string>;
}

/** Reads what goes with a prompt: the files that it mentions, what MCP servers add, and its images. */
export async function* attach(
  turn: TurnContext,
  runtime: Runtime,
  prompt: string,
  given: Attachments,
): AsyncGenerator<AgentEvent, Attached> {
  const blocks: Block[] = [];
  const filesRead = new Set<string>();
  const pathsIn = (text = ''): string[] => [
    ...new Set(promptMentions(text).flatMap((mention) => resolveMention(mention, runtime.workspace) ?? [])),
  ];
  const paths = runtime.tools.some(({ name }) => name === 'Read') ? pathsIn(prompt) : [];
  const typed = paths.length > 0 ? pathsIn(given.typed) : [];
  for (const path of paths.slice(0, MAX_FILES)) {
    // The user approved the name that they typed, and not whatever a link in a repository leads to.
    const isLink = path.startsWith(`${runtime.workspace}/`) && attempt(() => fs.realpathSync(path)) !== path;
    const approved = typed.includes(path) && !isLink;
    if (!approved && runtime.restrictionOnReading(path) === 'secret') {
      const text = `${path} is not attached, because it may hold secrets. To attach it, type @ and its real path yourself.`;
      yield { type: 'notice', text };
    } else blocks.push(...(yield* readFile(turn, path, approved, filesRead)));
  }
  if (paths.length > MAX_FILES)
    yield { type: 'notice', text: `Only the first ${MAX_FILES} files are attached. The model can read the others.` };
  const servers = turn.serverTools?.servers;
  if (servers)
    blocks.push(...(yield* attachFromServers(servers, runtime, { prompt, typed: given.typed, signal: turn.signal })));
  for (const image of given.images ?? []) blocks.push(...(yield* prepareImage(image)));
  return { blocks, filesRead };
}

/** The file goes through the pipeline, so rules and limits apply, and it counts as read. */
async function* readFile(turn: TurnContext, path: string, approved: boolean, filesRead: Set<string>): Blocks {
  const { scope, signal, user } = turn;
  const accessed = new Set<string>();
  let result: ToolResult = { content: '', isError: true };
  yield* runCalls(scope, [{ id: crypto.randomUUID(), name: 'Read', input: { file_path: path } }], {
    signal,
    user,
    approved,
    onFileAccess: (each) => accessed.add(each),
    onResult: (_, ended) => {
      result = ended;
    },
  });
  if (result.isError) {
    yield { type: 'notice', text: `${path} is not attached.` };
    return [noteBlock(`The user mentioned ${path}, but Read failed:\n${textOf(result)}`)];
  }
  for (const file of accessed) filesRead.add(file);
  const images = typeof result.content === 'string' ? [] : result.content.filter(({ type }) => type === 'image');
  return [noteBlock(`The user attached ${path}. Read gave:\n${textOf(result)}`), ...images.map(blockOf)];
}

async function* prepareImage({ name, bytes: original }: NonNullable<Attachments['images']>[number]): Blocks {
  try {
    const { bytes, mediaType } = await resizeImage(original, IMAGE_LIMITS);
    const base64 = Buffer.from(bytes).toString('base64');
    return [noteBlock(`The user attached ${name}:`), blockOf({ type: 'image', mediaType, base64 })];
  } catch (error) {
    const text = `${name} is not attached, because it cannot be read as an image: ${messageOf(error)}`;
    yield { type: 'notice', text };
    return [noteBlock(text)];
  }
}
