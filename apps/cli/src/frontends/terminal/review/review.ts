import type { Restoration } from '@helve/checkpoint';
import type { Agent, ChangeScope } from '../../../agent/types.ts';
import { compareFiles, type FileChange } from './changes.tsx';

export interface ReviewedFile extends FileChange {
  /** The hunks that were kept, by their place in the old version, which a revert does not move. */
  kept: Set<number>;
  isKept: boolean;
}

/** `hunk` is an index. Without it, the target is the whole file. */
interface Target {
  path: string;
  hunk?: number;
}

/** The files under review, and what the user decided about them. A revert changes the disk at once. */
export class Review {
  scope: ChangeScope = 'lastTurn';
  files: ReviewedFile[] = [];
  /** The reverts that are in effect, oldest first. */
  readonly reverts: Target[] = [];
  readonly #agent: Pick<Agent, 'changes' | 'redo'>;

  constructor(agent: Pick<Agent, 'changes' | 'redo'>) {
    this.#agent = agent;
  }

  async load(scope: ChangeScope): Promise<void> {
    const changes = await compareFiles(await this.#agent.changes(scope));
    this.files = changes.map((change) => ({ ...change, kept: new Set(), isKept: false }));
    this.scope = scope;
  }

  keep(reviewed: ReviewedFile, hunk?: number): void {
    const hunks = reviewed.diff?.hunks ?? [];
    const start = hunk === undefined ? undefined : hunks[hunk]?.oldStart;
    if (start !== undefined) reviewed.kept.add(start);
    reviewed.isKept ||= start === undefined || hunks.every(({ oldStart }) => reviewed.kept.has(oldStart));
  }

  async revert(reviewed: ReviewedFile, hunk: number | undefined, force: boolean): Promise<Restoration> {
    const { file } = reviewed;
    const result = await (reviewed.diff ?? (await file.diff())).revert({ hunk, force });
    const diff = await file.diff();
    reviewed.diff = diff;
    if (!result.ok) return result;
    this.reverts.push({ path: file.path, hunk });
    reviewed.isKept = diff.hunks.length > 0 && diff.hunks.every(({ oldStart }) => reviewed.kept.has(oldStart));
    return result;
  }

  /** Takes back the last revert. Returns undefined if there is none. */
  async redo(force: boolean): Promise<Restoration | undefined> {
    const target = this.reverts.at(-1);
    if (!target) return undefined;
    const result = await this.#agent.redo({ force });
    if (!result.ok) return result;
    this.reverts.pop();
    const reviewed = this.files.find(({ file }) => file.path === target.path);
    if (reviewed) Object.assign(reviewed, { diff: await reviewed.file.diff(), isKept: false });
    else await this.load(this.scope);
    return result;
  }
}
