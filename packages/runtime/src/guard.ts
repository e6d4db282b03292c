import { type Effect, ToolError } from '@helve/core';
import {
  type CommandEffect,
  type Confinement,
  type FetchPermit,
  type Guard,
  isInAny,
  isWithin,
  type PathEffect,
  type UnsavedPaths,
} from '@helve/core/guard';
import type { CallInfo } from '@helve/policy';
import { stopIfAborted } from './abort.ts';
import { Denial, denial, obtainApproval } from './approval.ts';
import type { Call } from './call.ts';
import { createNetworkGate } from './network-gate.ts';
import type { Recorder } from './recorder.ts';

/** A call may only read until it is approved, and may do nothing after it has its result. */
type Phase = 'checking' | 'running' | 'ended';

/** Limits one call to the effects that were authorized. An undeclared effect is judged when the tool attempts it. */
export class CallGuard implements Guard {
  phase: Phase = 'checking';
  readonly signal: AbortSignal;
  readonly #call: Call;
  readonly #info: CallInfo;
  readonly #recorder: Recorder;
  readonly #authorized = new Set<string>();
  readonly #searched: string[] = [];
  /** True until a call that was judged outside plan mode makes its first change. */
  #mustRecheckPlanMode: boolean;

  constructor(call: Call, info: CallInfo, recorder: Recorder) {
    this.signal = call.signal;
    this.#call = call;
    this.#info = info;
    this.#recorder = recorder;
    this.#mustRecheckPlanMode = info.mode !== 'plan';
  }

  /** Sandboxed commands have a private /tmp. This lets file tools reach its files by the same paths. */
  mapSandboxTmp(effect: Effect): Effect {
    return 'path' in effect ? { ...effect, path: this.#call.services.host.mapSandboxTmp(effect.path) } : effect;
  }

  /** Resolves links now, so that a link that changes after the approval gets a new verdict. */
  resolve(effect: Effect): Effect {
    return 'path' in effect ? { ...effect, path: this.#realPath(effect.path) } : effect;
  }

  /** The effects must be resolved. */
  markAuthorized(effects: readonly Effect[]): void {
    for (const effect of effects) {
      this.#authorized.add(keyOf(effect));
      if (effect.kind === 'read' || effect.kind === 'write') this.#call.onFileAccess?.(effect.path);
      // Permission to search `/` must not grant read access to every file.
      if (effect.kind === 'search' && effect.path !== '/') this.#searched.push(effect.path);
    }
  }

  async authorizePath({ kind, path: given }: PathEffect): Promise<string> {
    this.#checkAlive(this.signal);
    const path = this.#realPath(given);
    if (isWithin(path, this.#call.services.host.tempDir)) return path;
    if (kind === 'write') this.#checkMayChange(`write ${given}`);
    const wasSearched = kind !== 'write' && isInAny(path, this.#searched);
    if (!wasSearched || this.isHidden(path)) await this.authorize({ kind, path });
    if (kind === 'write') {
      await this.#recorder.beforeWrite(path);
      this.#checkModeBeforeFirstChange();
    }
    return path;
  }

  async authorizeCommand(effect: CommandEffect, signal: AbortSignal = this.signal): Promise<Confinement> {
    this.#checkAlive(signal);
    if (effect.unsandboxed && this.phase === 'checking') this.#checkMayChange('leave the sandbox');
    await this.authorize(effect);
    const confinement = await this.#call.services.policy.confine(effect, this.#info);
    if (!confinement.sandboxed) {
      // The user typed this call, so no question has told them where it runs.
      if (this.#call.approved && this.#info.hasSandbox && effect.kind === 'shell' && !effect.unsandboxed)
        this.#call.services.options.onNotice?.('The whole line runs outside the sandbox.');
      return confinement;
    }
    // A command that may only read runs without a question, so it gets no proxy.
    if (!this.#mayChange || !confinement.writable) return { ...confinement, writable: false };
    return confinement.network ? confinement : { ...confinement, proxy: createNetworkGate(this.#call) };
  }

  async authorizeFetch(given: URL, redirectedFrom?: URL): Promise<FetchPermit> {
    this.#checkAlive(this.signal);
    this.#checkApproved('use the network');
    const { fetch } = this.#call.services.policy;
    const url = redirectedFrom ? given : fetch.upgrade(given);
    await this.authorize({ kind: 'network', url: url.href }, redirectedFrom && `The page redirects to ${url.href}.`);
    return fetch.permit(url);
  }

  async beforeCommand(confinement: Confinement, signal: AbortSignal = this.signal): Promise<void> {
    if (this.#mayChange && (!confinement.sandboxed || confinement.writable)) {
      await this.#recorder.beforeCommand();
      this.#checkModeBeforeFirstChange();
    }
    this.#checkAlive(signal);
  }

  unsavedPaths(): UnsavedPaths | undefined {
    return this.#recorder.unsaved;
  }

  onBackground(command: string, ended: Promise<unknown>): void {
    this.#recorder.watchBackground(command, ended);
  }

  isHidden(path: string): boolean {
    return this.#call.services.policy.isHidden(path);
  }

  /** Judges a resolved effect unless it is already authorized, and asks the user if necessary. */
  async authorize(effect: Effect, why?: string): Promise<void> {
    if (this.#authorized.has(keyOf(effect))) return;
    const { decision, reasons, suggestions, isDangerous } = await this.#call.services.policy.judgeUndeclared(
      effect,
      this.#info,
    );
    const details = { reasons: why ? [why, ...reasons] : reasons, suggestions, isDangerous };
    if (decision === 'deny') throw denial('Denied.', details);
    if (decision === 'ask' && !this.#isImplied(effect))
      await obtainApproval(this.#call, { kind: 'further', ...details });
    this.markAuthorized([effect]);
  }

  /** Whether the approval of another effect covers this one. */
  #isImplied(effect: Effect): boolean {
    // Replacing a file requires reading it first, for its encoding and for the diff.
    if (effect.kind === 'read') return this.#authorized.has(keyOf({ ...effect, kind: 'write' }));
    // A site that may be reached by http may also be reached by https.
    return effect.kind === 'network' && this.#authorized.has(keyOf(effect).replace('https:', 'http:'));
  }

  get #mayChange(): boolean {
    return this.phase === 'running' && !this.#info.isReadOnly;
  }

  #realPath(path: string): string {
    const { host } = this.#call.services;
    return host.inspector.realPath(host.mapSandboxTmp(path), this.#info.cwd);
  }

  #checkAlive(signal: AbortSignal): void {
    stopIfAborted(signal);
    if (this.phase === 'ended') throw new ToolError(`This call of ${this.#call.tool.name} has ended.`);
  }

  #checkMayChange(action: string): void {
    const { name } = this.#call.tool;
    if (this.#info.isReadOnly) throw new ToolError(`${name} is declared read-only, so it cannot ${action}.`);
    this.#checkApproved(action);
  }

  /** A call can wait for minutes behind another agent's. One that has begun to change things may finish. */
  #checkModeBeforeFirstChange(): void {
    if (this.#mustRecheckPlanMode && this.#info.mode === 'plan')
      throw new Denial('Denied. Plan mode was turned on while this call waited, so nothing was changed.');
    this.#mustRecheckPlanMode = false;
  }

  #checkApproved(action: string): void {
    const { name } = this.#call.tool;
    if (this.phase !== 'running') throw new ToolError(`${name} cannot ${action} before its call is approved.`);
  }
}

function keyOf(effect: Effect): string {
  switch (effect.kind) {
    case 'exec':
      return JSON.stringify([effect.kind, effect.unsandboxed === true, effect.argv]);
    case 'shell':
      return `shell ${effect.unsandboxed === true} ${effect.command}`;
    case 'network':
      return `network ${URL.canParse(effect.url) ? new URL(effect.url).origin : effect.url}`;
    case 'grant':
      return `grant ${effect.name}`;
    // A search is judged like a read, so searching one secret file causes only one question.
    case 'search':
      return `read ${effect.path}`;
    default:
      return `${effect.kind} ${effect.path}`;
  }
}
