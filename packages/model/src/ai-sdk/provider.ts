import { connectionError, earlyEndError } from '../diagnose.ts';
import { type Endpoint, urlOf } from '../endpoint.ts';
import { ModelError } from '../errors.ts';
import { fetchFromServer, reportingActivity } from '../http.ts';
import type { Provider } from '../types.ts';
import { ReplyAssembler, usageOf } from './assembler.ts';
import { type AiSdkApi, loadDialect } from './dialects.ts';
import { diagnose, isEarlyEnd } from './errors.ts';
import { endingAfter } from './last-event.ts';
import { promptOf, toolOf } from './prompt.ts';

/** Finish reasons of OpenRouter, vLLM and DeepSeek, which the SDK does not know to be failures. */
const FAILURE_REASONS = new Set(['error', 'abort', 'insufficient_system_resource']);

/** A provider for the Responses, Chat Completions or Gemini API. */
export async function connectAiSdk(api: AiSdkApi, endpoint: Endpoint): Promise<Provider> {
  const dialect = await loadDialect(api);
  return {
    async *stream(request, { signal, onActivity, onUsage }) {
      const send = (input: string | URL | Request, init?: RequestInit): Promise<Response> =>
        fetchFromServer(input, init).then(
          (response) => endingAfter(dialect.lastEvent, reportingActivity(response, onActivity)),
          (error) => Promise.reject(connectionError(error, endpoint)),
        );
      const connection = {
        baseURL: urlOf(endpoint) ?? '',
        apiKey: endpoint.credential?.value,
        fetch: send as typeof fetch,
      };
      try {
        const { stream, response } = await dialect.createModel(request, connection).doStream({
          prompt: promptOf(request, dialect.hasImagesInResults),
          tools: request.tools.map(toolOf),
          maxOutputTokens: request.maxTokens,
          reasoning: request.effort,
          providerOptions: dialect.optionsFor(request),
          abortSignal: signal,
        });
        const assembler = new ReplyAssembler();
        for await (const part of stream) {
          if (part.type === 'error' && !isEarlyEnd(part.error)) throw part.error;
          if (part.type === 'finish') {
            const { unified, raw = '' } = part.finishReason;
            const usage = usageOf(part.usage);
            if (part.usage.inputTokens.total !== undefined) onUsage(usage);
            const hasFailed = unified === 'error' || unified === 'interrupted' || FAILURE_REASONS.has(raw);
            if (!hasFailed) return assembler.finish(request.model, part.finishReason, usage);
            if (raw) throw new ModelError(`The reply ended with "${raw}".`, { kind: 'transient' });
          }
          const delta = assembler.add(part);
          if (delta) yield delta;
        }
        throw earlyEndError(response?.headers?.['content-type'], endpoint);
      } catch (error) {
        throw diagnose(error, endpoint, request.model);
      }
    },
  };
}
