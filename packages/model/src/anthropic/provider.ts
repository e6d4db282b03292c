import type { MessageCreateParamsStreaming, RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages';
import { earlyEndError } from '../diagnose.ts';
import type { Endpoint } from '../endpoint.ts';
import { reportingActivity } from '../http.ts';
import type { Provider, ProviderRequest } from '../types.ts';
import { ReplyAssembler } from './assembler.ts';
import { CACHE_MARK, markForCaching } from './cache.ts';
import { createClient } from './client.ts';
import { diagnose, setupError } from './errors.ts';

/** A provider for the Messages API, directly or on a cloud. */
export async function connectAnthropic(endpoint: Endpoint): Promise<Provider> {
  const client = await createClient(endpoint).catch((error) => Promise.reject(setupError(error, endpoint)));
  return {
    async *stream(request, { signal, onActivity, onUsage }) {
      const assembler = new ReplyAssembler();
      let unfinished: AsyncIterator<RawMessageStreamEvent> | undefined;
      try {
        // `messages.create` is avoided because it writes warnings to the console, which would corrupt the screen.
        const { data, response } = await client
          .post<AsyncIterable<RawMessageStreamEvent>>('/v1/messages', {
            body: bodyOf(request),
            stream: true,
            signal,
            middleware: [async (outgoing, next) => reportingActivity(await next(outgoing), onActivity)],
          })
          .withResponse();
        const events = data[Symbol.asyncIterator]();
        unfinished = events;
        for (let step = await events.next(); !step.done; step = await events.next()) {
          if (step.value.type === 'message_stop') {
            // Reading to the end lets the connection be reused. It is not awaited, because a proxy may end it late.
            events.next().catch(() => {});
            unfinished = undefined;
            return assembler.finish();
          }
          const delta = assembler.add(step.value);
          if (delta) yield delta;
        }
        throw earlyEndError(response.headers.get('content-type'), endpoint);
      } catch (error) {
        throw diagnose(error, client, endpoint, request.model);
      } finally {
        unfinished?.return?.().catch(() => {});
        if (assembler.message) onUsage(assembler.message.usage, assembler.message.model);
      }
    },
  };
}

function bodyOf(request: ProviderRequest): MessageCreateParamsStreaming {
  const { model, system, tools, messages, maxTokens, useThinking, useCache, effort } = request;
  // A Bedrock inference profile's ARN does not name its model.
  const isClaude = /claude|^arn:/.test(model);
  const useStreamOptions = request.useStreamOptions && isClaude;
  return {
    model,
    stream: true,
    max_tokens: maxTokens,
    ...(useThinking &&
      isClaude && { thinking: { type: 'adaptive', ...(useStreamOptions && { display: 'summarized' }) } }),
    ...(effort && { output_config: { effort } }),
    ...(tools.length > 0 && {
      tools: useStreamOptions ? tools : tools.map(({ eager_input_streaming, ...tool }) => tool),
    }),
    system: useCache ? [{ type: 'text', text: system, ...CACHE_MARK }] : system,
    messages: useCache ? markForCaching(messages) : [...messages],
  };
}
