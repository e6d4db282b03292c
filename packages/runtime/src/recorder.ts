import type { Recording } from '@helve/checkpoint';
import { limitList, messageOf, quoteIfUnprintable, type ToolResult } from '@helve/core';
import type { UnsavedPaths } from '@helve/core/guard';
import { interrupted, unlessAborted } from './abort.ts';
import { canAsk, obtainApproval } from './approval.ts';
import type { Activity } from './call.ts';
import { MOVED_TO_TEMP, wasMovedToTemp } from './moved-to-temp.ts';
import type { LockRequest } from './write-lock.ts';

const MAX_NAMED = 5;
const EXCLUDE_REMEDY = 'If a tool can make it again, the user can add it to the setting undo.exclude.';

/** For a tool that takes no command line, its name and input say which files it names. */
function commandTextOf({ tool, input }: Activity): string {
  const { command } = input as { command?: unknown };
  return typeof command === 'string' ? command : `${tool.name} ${JSON.stringify(input)}`;
}

/** Takes the write lock and a checkpoint before a call's first change. A checkpoint that fails is reported. */
export class Recorder {
  /** Whether neither the user nor a rule approved the call. Such a call may change only what undo can restore. */
  isAllowedOnlyByAuto = async (): Promise<boolean> => false;
  /** What the call's commands must not change. It is set by `beforeCommand`. */
  unsaved: UnsavedPaths | undefined;
  readonly #call: Activity;
  readonly #startedAt = Date.now();
  #recording: Recording | undefined;
  #tree: Promise<void> | undefined;
  #lock: LockRequest | undefined;
  #isFinished = false;

  constructor(call: Activity) {
    this.#call = call;
  }

  get lockOwner(): object | undefined {
    return this.#lock?.owner ?? this.#call.parent?.lockOwner();
  }

  async beforeWrite(path: string): Promise<void> {
    await this.#takeLock();
    try {
      await this.recording?.watchPath(path);
    } catch (error) {
      this.#report(`Undo will not cover ${path}: ${messageOf(error)}`);
    }
  }

  beforeCommand(): Promise<void> {
    this.#tree ??= this.#watchTree();
    return this.#tree;
  }

  watchBackground(command: string, ended: Promise<unknown>): void {
    if (this.#tree) this.#recording?.watchBackground?.(command, ended);
  }

  /** Call it after `finish`. It adds what the model must know about the changes. */
  withNotes(result: ToolResult): ToolResult {
    const removed = this.#recording?.removedFiles?.();
    if (!removed?.size || typeof result.content !== 'string') return result;
    if (!wasMovedToTemp(removed, this.#call.services.host.tempDir, this.#startedAt)) return result;
    this.#report(MOVED_TO_TEMP);
    return { ...result, content: `${result.content}\n[${MOVED_TO_TEMP}]` };
  }

  async finish(): Promise<void> {
    if (this.#isFinished) return;
    this.#isFinished = true;
    try {
      await this.#store();
    } finally {
      this.#lock?.release();
    }
  }

  /** Stores the changes so far. A later command of the same call takes a new checkpoint. */
  async changedFiles(): Promise<string[]> {
    await this.#store();
    this.#tree = undefined;
    return [...(this.#recording?.changedFiles?.() ?? [])];
  }

  async #store(): Promise<void> {
    try {
      for (const notice of (await this.#recording?.finish()) ?? []) this.#report(notice);
    } catch (error) {
      this.#report(`Undo may not cover this call: ${messageOf(error)}`);
    }
  }

  async #takeLock(): Promise<void> {
    const { services, scope, signal, onProgress } = this.#call;
    if (this.#isFinished) throw interrupted();
    this.#lock ??= services.writeLock.request(this.lockOwner ?? scope);
    const mustWait = this.#lock.isWaiting();
    if (mustWait) onProgress?.({ message: 'Waiting to write' });
    await unlessAborted(this.#lock.granted, signal);
    if (mustWait) onProgress?.({});
  }

  async #watchTree(): Promise<void> {
    await this.#takeLock();
    try {
      await this.recording?.watchTree(commandTextOf(this.#call));
    } catch (error) {
      const reason = `Undo will not cover commands: ${messageOf(error)}`;
      this.#report(reason);
      // `auto` runs commands unasked only because they can be undone.
      if (this.#call.scope.mode === 'auto' && !this.#call.approved) {
        await obtainApproval(this.#call, { kind: 'further', reasons: [reason], suggestions: [] });
      }
      return;
    }
    const paths = this.#recording?.unsavedPaths?.() ?? [];
    if (paths.length > 0 && (await this.isAllowedOnlyByAuto())) await this.#protect(paths);
  }

  /** Makes the paths read-only, unless this call already failed on them and the user now approves it. */
  async #protect(paths: readonly string[]): Promise<void> {
    const call = this.#call;
    const { blockedCalls } = call.services;
    const key = JSON.stringify([call.tool.name, commandTextOf(call)]);
    if (blockedCalls.delete(key) && canAsk(call)) {
      const names = limitList(paths, MAX_NAMED, quoteIfUnprintable).join(', ');
      const reason = `This would let it change what undo cannot save or restore: ${names}.`;
      return obtainApproval(call, { kind: 'further', reasons: [reason], suggestions: [] });
    }
    const onBlocked = (): string => {
      blockedCalls.add(key);
      return canAsk(call)
        ? `If the change is needed, run the same command again, which asks the user. ${EXCLUDE_REMEDY}`
        : `A rule in permissions.allow for this command would let it write there. ${EXCLUDE_REMEDY}`;
    };
    this.unsaved = { paths, onBlocked };
    this.#recording?.noteUnsavedReadOnly?.();
  }

  /** Opening it takes neither the lock nor a checkpoint. */
  get recording(): Recording | undefined {
    this.#recording ??= this.#call.services.options.checkpoints?.record();
    return this.#recording;
  }

  #report(text: string): void {
    this.#call.services.options.onNotice?.(text);
  }
}
