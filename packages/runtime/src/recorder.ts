import type { Recording } from '@helve/checkpoint';
import { messageOf } from '@helve/core';
import { interrupted, unlessAborted } from './abort.ts';
import { obtainApproval } from './approval.ts';
import type { Call } from './call.ts';
import type { LockRequest } from './write-lock.ts';

/** Takes the write lock and a checkpoint before a call's first change. A checkpoint that fails is reported. */
export class Recorder {
  readonly #call: Call;
  #recording: Recording | undefined;
  #tree: Promise<void> | undefined;
  #lock: LockRequest | undefined;
  #isFinished = false;

  constructor(call: Call) {
    this.#call = call;
  }

  get lockOwner(): object | undefined {
    return this.#lock?.owner ?? this.#call.parent?.lockOwner();
  }

  async beforeWrite(path: string): Promise<void> {
    await this.#takeLock();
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
    this.#isFinished = true;
    try {
      for (const notice of (await this.#recording?.finish()) ?? []) this.#report(notice);
    } catch (error) {
      this.#report(`Undo may not cover this call: ${messageOf(error)}`);
    } finally {
      this.#lock?.release();
    }
  }

  async #takeLock(): Promise<void> {
    const { services, scope, signal } = this.#call;
    if (this.#isFinished) throw interrupted();
    this.#lock ??= services.writeLock.request(this.lockOwner ?? scope);
    await unlessAborted(this.#lock.granted, signal);
  }

  async #watchTree(): Promise<void> {
    await this.#takeLock();
    try {
      await this.#open()?.watchTree();
    } catch (error) {
      const reason = `Undo will not cover commands: ${messageOf(error)}`;
      this.#report(reason);
      // `auto` runs commands unasked only because they can be undone.
      if (this.#call.scope.mode === 'auto' && !this.#call.approved) {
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
