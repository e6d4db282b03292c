import type { ToolResultBlockParam } from '@anthropic-ai/sdk/resources/messages';
import type { ContentPart, ToolResult } from '@helve/core';
import type { CallResult, Runtime } from '@helve/runtime';
import type { AgentEvent } from './events.ts';
import type { RequestedCall } from './reply.ts';
import type { TurnControls } from './types.ts';

interface CallOptions extends TurnControls {
  approved?: boolean;
  /** Called the moment a call ends, however slowly the events are read. */
  onResult(id: string, result: ToolResult): void;
}

/** Hands the calls to the runtime, which decides what overlaps, and tells what happens until each has its result. */
export async function* runCalls(
  runtime: Runtime,
  calls: readonly RequestedCall[],
  { signal, user, approved, onResult }: CallOptions,
): AsyncGenerator<AgentEvent> {
  for (const { id, name, input } of calls) yield { type: 'call', id, name, input };

  const queue: AgentEvent[] = [];
  let wake = (): void => {};
  const emit = (event: AgentEvent): void => {
    queue.push(event);
    wake();
  };
  const run = async ({ id, name, input, fault }: RequestedCall): Promise<CallResult> => {
    if (fault) return { content: fault, isError: true };
    const onStart = (): void => emit({ type: 'running', id });
    return runtime.run(
      { id, name, input },
      { ...user, signal, approved, onStart, onProgress: (progress) => emit({ type: 'progress', id, progress }) },
    );
  };
  for (const call of calls) {
    run(call).then(({ denied = false, ...result }) => {
      onResult(call.id, result);
      emit({ type: 'result', id: call.id, result, denied });
    });
  }

  for (let open = calls.length; open > 0; ) {
    if (!queue.length) {
      const { promise, resolve } = Promise.withResolvers<void>();
      wake = resolve;
      await promise;
    }
    for (const event of queue.splice(0)) {
      if (event.type === 'result') open--;
      yield event;
    }
  }
}

export function resultBlock(id: string, { content, isError }: ToolResult): ToolResultBlockParam {
  return {
    type: 'tool_result',
    tool_use_id: id,
    content: typeof content === 'string' ? content : content.map(apiPart),
    ...(isError && { is_error: true }),
  };
}

function apiPart(part: ContentPart): Exclude<ToolResultBlockParam['content'], string | undefined>[number] {
  if (part.type === 'text') return part;
  return { type: 'image', source: { type: 'base64', media_type: part.mediaType, data: part.base64 } };
}
