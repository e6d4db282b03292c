import { type Effect, isWithin, ToolError } from '@helve/core';
import type { CommandEffect, Confinement, Guard, PathEffect } from '@helve/core/guard';
import type { Situation } from '@helve/policy';
import { stopIfAborted } from './abort.ts';
import type { Call } from './call.ts';
import { denial, obtainApproval } from './consent.ts';
import type { Recorder } from './recorder.ts';

/** A call may only look until it is approved, and may do nothing once it has its result. */
type Phase = 'looking' | 'running' | 'ended';

/** Holds one call to the effects that were judged. What it did not declare is judged when it is tried. */
export class CallGuard implements Guard {
  phase: Phase = 'looking';
  readonly signal: AbortSignal;
  readonly #call: Call;
  readonly #situation: Situation;
  readonly #recorder: Recorder;
  readonly #cleared = new Set<string>();
  readonly #searched: string[] = [];

  constructor(call: Call, situation: Situation, recorder: Recorder) {
    this.signal = call.signal;
    this.#call = call;
    this.#situation = situation;
    this.#recorder = recorder;
  }

  /** Lets what a sandboxed command wrote to /tmp/x be read, searched and edited by that name. */
  asMeant(effect: Effect): Effect {
    return 'path' in effect ? { ...effect, path: this.#call.services.host.asInSandbox(effect.path) } : effect;
  }

  /** Fixes each path to where it leads now, so that a link changed after the approval leads to a new verdict. */
  resolve(effect: Effect): Effect {
    return 'path' in effect ? { ...effect, path: this.#realPath(effect.path) } : effect;
  }

  /** Takes resolved effects as judged. */
  admit(effects: readonly Effect[]): void {
    for (const effect of effects) {
      this.#cleared.add(keyOf(effect));
      // Leave to search the root is no leave to read the whole machine.
      if (effect.kind === 'search' && effect.path !== '/') this.#searched.push(effect.path);
    }
  }

  async clearPath({ kind, path: given }: PathEffect): Promise<string> {
    this.#checkAlive(this.signal);
    const path = this.#realPath(given);
    if (isWithin(path, this.#call.services.host.tempDir)) return path;
    if (kind === 'write') this.#checkMayChange(`write ${given}`);
    const wasSearched = kind !== 'write' && this.#searched.some((folder) => isWithin(path, folder));
    if (!wasSearched || this.isHidden(path)) await this.clear({ kind, path });
    if (kind === 'write') await this.#recorder.beforeWrite(path);
    return path;
  }

  async clearCommand(effect: CommandEffect, signal: AbortSignal = this.signal): Promise<Confinement> {
    this.#checkAlive(signal);
    if (effect.unsandboxed && this.phase === 'looking') this.#checkMayChange('leave the sandbox');
    await this.clear(effect);
    const confinement = await this.#call.services.policy.confine(effect, this.#situation);
    return confinement.sandboxed && !this.#mayChange ? { ...confinement, writable: false } : confinement;
  }

  async beforeCommand(confinement: Confinement, signal: AbortSignal = this.signal): Promise<void> {
    if (this.#mayChange && (!confinement.sandboxed || confinement.writable)) await this.#recorder.beforeCommand();
    this.#checkAlive(signal);
  }

  isHidden(path: string): boolean {
    return this.#call.services.policy.isHidden(path);
  }

  /** Judges a resolved effect unless it has been judged, and asks if need be. */
  async clear(effect: Effect, why?: string): Promise<void> {
    if (this.#cleared.has(keyOf(effect))) return;
    const { decision, reasons, suggestions } = await this.#call.services.policy.judgeFurther(effect, this.#situation);
    if (decision === 'deny') throw denial('Denied.', { reasons, suggestions });
    // Replacing a file takes a look at it first: for its encoding, and for the diff.
    const isPartOfWrite = effect.kind === 'read' && this.#cleared.has(keyOf({ ...effect, kind: 'write' }));
    if (decision === 'ask' && !isPartOfWrite) {
      await obtainApproval(this.#call, { kind: 'further', reasons: why ? [why, ...reasons] : reasons, suggestions });
    }
    this.admit([effect]);
  }

  get #mayChange(): boolean {
    return this.phase === 'running' && !this.#situation.isReadOnly;
  }

  #realPath(path: string): string {
    const { host } = this.#call.services;
    return host.inspector.realPath(host.asInSandbox(path), this.#situation.cwd);
  }

  #checkAlive(signal: AbortSignal): void {
    stopIfAborted(signal);
    if (this.phase === 'ended') throw new ToolError(`This call of ${this.#call.tool.name} has ended.`);
  }

  #checkMayChange(action: string): void {
    const { name } = this.#call.tool;
    if (this.#situation.isReadOnly) throw new ToolError(`${name} is declared read-only, so it cannot ${action}.`);
    if (this.phase !== 'running') throw new ToolError(`${name} cannot ${action} before its call is approved.`);
  }
}

function keyOf(effect: Effect): string {
  switch (effect.kind) {
    case 'exec':
      return JSON.stringify([effect.kind, effect.unsandboxed === true, effect.argv]);
    case 'shell':
      return `shell ${effect.unsandboxed === true} ${effect.command}`;
    case 'grant':
      return `grant ${effect.name}`;
    // Both are judged alike, so a search of one secret file is asked about once.
    case 'search':
      return `read ${effect.path}`;
    default:
      return `${effect.kind} ${effect.path}`;
  }
}
