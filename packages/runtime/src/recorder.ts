import type { Recording } from '@helve/checkpoint';
import { messageOf } from '@helve/core';
import type { Call } from './call.ts';
import { obtainApproval } from './consent.ts';

/** Checkpoints one call, from its first change on. A failure is reported; it never passes for a record. */
export class Recorder {
  readonly #call: Call;
  #recording: Recording | undefined;
  #tree: Promise<void> | undefined;

  constructor(call: Call) {
    this.#call = call;
  }

  async beforeWrite(path: string): Promise<void> {
    try {
      await this.#open()?.watchPath(path);
    } catch (error) {
      this.#report(`Undo will not cover ${path}: ${messageOf(error)}`);
    }
  }

  beforeCommand(): Promise<void> {
    this.#tree ??= this.#watchTree();
    return this.#tree;
  }

  async finish(): Promise<void> {
    try {
      for (const notice of (await this.#recording?.finish()) ?? []) this.#report(notice);
    } catch (error) {
      this.#report(`Undo may not cover this call: ${messageOf(error)}`);
    }
  }

  async #watchTree(): Promise<void> {
    try {
      await this.#open()?.watchTree();
    } catch (error) {
      const reason = `Undo will not cover commands: ${messageOf(error)}`;
      this.#report(reason);
      // `auto` runs commands unasked only because they can be undone.
      if (this.#call.services.policy.mode === 'auto' && !this.#call.approved) {
        await obtainApproval(this.#call, { kind: 'further', reasons: [reason], suggestions: [] });
      }
    }
  }

  #open(): Recording | undefined {
    this.#recording ??= this.#call.services.options.checkpoints?.record();
    return this.#recording;
  }

  #report(text: string): void {
    this.#call.services.options.onNotice?.(text);
  }
}
