import { basename } from 'node:path';

type WorkState = 'idle' | 'working' | 'asking';

const TITLES: Record<WorkState, string> = { idle: '', working: 'Working · ', asking: 'Needs you · ' };
/** A user who pressed a key more recently than this is probably still watching. */
const AWAY_MS = { asking: 5000, finished: 10_000 };

/** Tells a user who is looking elsewhere what Helve is doing, through the window title and notifications. */
export class Attention {
  readonly #project: string;
  readonly #notify: (text: string) => void;
  readonly #now: () => number;
  #state: WorkState = 'idle';
  #lastKeyAt: number;
  #isQuestionAnnounced = false;

  constructor(workspace: string, notify: (text: string) => void, now = (): number => performance.now()) {
    this.#project = basename(workspace);
    this.#notify = notify;
    this.#now = now;
    this.#lastKeyAt = now();
  }

  get title(): string {
    return `${TITLES[this.#state]}${this.#project} · Helve`;
  }

  keyPressed(): void {
    this.#lastKeyAt = this.#now();
  }

  /** Called for every frame. Frames continue while a question is open, so no timer is needed. */
  update(state: WorkState): void {
    const quietMs = this.#now() - this.#lastKeyAt;
    if (state !== 'asking') this.#isQuestionAnnounced = false;
    else if (!this.#isQuestionAnnounced && quietMs >= AWAY_MS.asking) {
      this.#isQuestionAnnounced = true;
      this.#notify(`Helve needs your answer in ${this.#project}`);
    }
    const hasFinished = state === 'idle' && this.#state !== 'idle';
    if (hasFinished && quietMs >= AWAY_MS.finished) this.#notify(`Helve is waiting for you in ${this.#project}`);
    this.#state = state;
  }
}
