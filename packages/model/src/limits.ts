import type { Diagnosis, Feature, ReasoningFieldRule } from './errors.ts';
import type { Effort, ModelRequest, ProviderRequest } from './types.ts';

/** The default output limit, and the share of the window that it may take. Thinking counts towards it. */
const OUTPUT = {
  normal: { tokens: 32_000, share: 1 / 5 },
  highEffort: { tokens: 64_000, share: 1 / 2 },
  afterOnlyThinking: { tokens: 128_000, share: 1 / 2 },
};

export interface ModelSettings {
  effort?: Effort;
  contextWindow?: number;
  maxOutputTokens?: number;
  stallTimeoutMs?: number;
}

type RequestOptions = Omit<ProviderRequest, 'model' | 'system' | 'tools' | 'messages'>;

/** What to ask of one model: the user's settings, less what the server has refused. */
export class ModelLimits {
  /** The context window that the server has reported. */
  window: number | undefined;
  /** A reply used its whole output limit on thinking. */
  needsRoomToThink = false;
  readonly #settings: ModelSettings;
  readonly #refused = new Set<Feature | Effort>();
  #maxTokens = Infinity;
  #reasoningField: ReasoningFieldRule | undefined;

  /** The settings are read for each request, so they can change. */
  constructor(settings: ModelSettings) {
    this.#settings = settings;
  }

  optionsFor({ oneOff }: ModelRequest, window: number): RequestOptions {
    const { effort: wanted, maxOutputTokens } = this.#settings;
    const effort = wanted && !this.#refused.has(wanted) ? wanted : undefined;
    const usual = effort === 'xhigh' || effort === 'max' ? OUTPUT.highEffort : OUTPUT.normal;
    const { tokens, share } = this.needsRoomToThink ? OUTPUT.afterOnlyThinking : usual;
    const limit = oneOff?.maxTokens ?? maxOutputTokens ?? Math.min(tokens, Math.ceil(window * share));
    return {
      maxTokens: Math.min(this.#maxTokens, limit),
      useStreamOptions: !this.#refused.has('streamOptions'),
      useThinking: !oneOff && !this.#refused.has('thinking'),
      reasoningField: this.#reasoningField,
      useCache: !oneOff,
      effort: oneOff ? undefined : effort,
    };
  }

  /** Records the limit that the rejection of a request reveals. */
  learn(diagnosis: Diagnosis, sent: RequestOptions): void {
    if (diagnosis.kind === 'overflow') this.window = diagnosis.window ?? this.window;
    else if (diagnosis.kind === 'output-limit') this.#maxTokens = Math.min(this.#maxTokens, diagnosis.maxTokens);
    else if (diagnosis.kind === 'reasoning-field') this.#reasoningField ??= diagnosis.rule;
    else if (diagnosis.kind === 'unsupported') {
      // Ollama says that a model cannot think when it is given an effort.
      const isEffort = diagnosis.feature === 'effort' || (diagnosis.feature === 'thinking' && !sent.useThinking);
      this.#refused.add(isEffort && sent.effort ? sent.effort : diagnosis.feature);
    }
  }
}
