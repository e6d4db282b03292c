import type { ContentPart, Tool, ToolResult } from '@helve/core';
import type { ImageBlock, TextBlock, ToolResultBlock } from '@helve/model';
import type { CallResult, Scope } from '@helve/runtime';
import { EventQueue } from './event-queue.ts';
import type { AgentEvent } from './events.ts';
import type { RequestedCall } from './reply.ts';
import type { TurnContext } from './turn-context.ts';

interface CallOptions extends Pick<TurnContext, 'signal' | 'user' | 'events' | 'hooks' | 'hasSteering'> {
  approved?: boolean;
  onFileAccess?(path: string): void;
  /** Called the moment a call ends, however slowly the events are read. */
  onResult(id: string, result: ToolResult): void;
}

/** Runs the calls, and yields their events until each has its result. The scope decides which calls overlap. */
export async function* runCalls(
  scope: Scope,
  calls: readonly RequestedCall[],
  { signal, user, hooks, hasSteering, approved, onFileAccess, onResult, events = new EventQueue() }: CallOptions,
): AsyncGenerator<AgentEvent> {
  for (const { id, name, input } of calls) yield { type: 'call', id, name, input };

  const run = async ({ id, name, input, problem }: RequestedCall): Promise<CallResult> => {
    if (problem) return { content: problem, isError: true };
    const onStart = (): void => events.push({ type: 'running', id });
    return scope.run(
      { id, name, input },
      {
        ...user,
        signal,
        approved,
        onFileAccess,
        onStart,
        onProgress: (progress) => events.push({ type: 'progress', id, progress }),
      },
    );
  };
  /** Why the calls from the next barrier on are not run. */
  let obstacle: string | undefined;
  const settle = async (call: RequestedCall): Promise<string | undefined> => {
    const { id, name } = call;
    const { denied = false, ...result } = obstacle && !signal.aborted ? notRun(obstacle) : await run(call);
    onResult(id, result);
    events.push({ type: 'result', id, result, denied });
    if (hooks?.takeObjection(id)) return `a hook objected to an earlier call of ${name} in this reply`;
    return result.isError ? `an earlier call of ${name} in this reply ${denied ? 'was denied' : 'failed'}` : undefined;
  };
  void (async () => {
    for (const group of splitAtBarriers(calls, scope.tools)) {
      const obstacles = await Promise.all(group.map(settle));
      obstacle ??= obstacles.find(Boolean) ?? (hasSteering?.() ? 'the user has sent a message' : undefined);
    }
  })();

  for (let open = calls.length; open > 0; ) {
    await events.ready();
    for (const event of events.take()) {
      if (event.type === 'result') open--;
      yield event;
    }
  }
}

/** Each call of a barrier tool is a group of its own, and the calls between two of them form one group. */
function splitAtBarriers(calls: readonly RequestedCall[], tools: readonly Tool[]): RequestedCall[][] {
  const barriers = new Set(tools.flatMap((tool) => (tool.isBarrier ? [tool.name, ...tool.aliases] : [])));
  const groups: RequestedCall[][] = [[]];
  for (const call of calls) {
    if (barriers.has(call.name)) groups.push([call], []);
    else groups.at(-1)?.push(call);
  }
  return groups.filter((group) => group.length > 0);
}

const notRun = (obstacle: string): CallResult => ({
  content: `Not run, because ${obstacle}. Deal with that before you send this call again.`,
  isError: true,
});

export function resultBlock(id: string, { content, isError }: ToolResult): ToolResultBlock {
  return {
    type: 'tool_result',
    tool_use_id: id,
    content: typeof content === 'string' ? content : content.map(blockOf),
    ...(isError && { is_error: true }),
  };
}

export function blockOf(part: ContentPart): TextBlock | ImageBlock {
  if (part.type === 'text') return part;
  return { type: 'image', source: { type: 'base64', media_type: part.mediaType, data: part.base64 } };
}
