/** The parts of a request that can be left out. `streamOptions` ask for visible thinking and for calls in pieces. */
export type Feature = 'thinking' | 'effort' | 'streamOptions';

/** Whether a chat server needs `reasoning_content` in every earlier reply, as DeepSeek does, or in none, as Groq does. */
export type ReasoningFieldRule = 'required' | 'refused';

export type Diagnosis =
  /** The same request may succeed later. */
  | { kind: 'transient'; retryAfterMs?: number }
  /** No model server answered. This can be temporary, but more often the address is wrong. */
  | { kind: 'unreachable' }
  /** With `countsOutput`, the server added the output limit to the input, so a lower limit may be enough. */
  | { kind: 'overflow'; window?: number; countsOutput?: boolean }
  /** The model lacks something that the request asked for. */
  | { kind: 'unsupported'; feature: Feature }
  | { kind: 'output-limit'; maxTokens: number }
  | { kind: 'reasoning-field'; rule: ReasoningFieldRule }
  /** Something in the history was refused. */
  | { kind: 'rejected'; item: 'images' | 'thinking' | 'other' }
  /** The definition of the tool at this index in the request was refused. */
  | { kind: 'bad-tool'; index: number }
  | { kind: 'fatal' };

/** A failed request. Its message names the cause and the remedy. */
export class ModelError extends Error {
  readonly diagnosis: Diagnosis;

  constructor(message: string, diagnosis: Diagnosis) {
    super(message);
    this.diagnosis = diagnosis;
  }
}
