import type { Checkpoints } from '@helve/checkpoint';
import { limitList } from '@helve/core';
import type { Runtime } from '@helve/runtime';
import type { Context } from './conversation/context.ts';

const MOST_WAITING = 20;
const MOST_PATHS = 30;
const PLAN_MODE = {
  on: 'Plan mode is on: nothing can be changed. Investigate, then propose a plan.',
  off: 'Plan mode is off: changes are possible again.',
};

interface Circumstances {
  context: Context;
  checkpoints: Checkpoints;
  runtime: Runtime;
  appended: string | undefined;
}

/** What happened between prompts. It goes with the next one, since the prefix must not change. */
export class Notes {
  readonly #waiting: string[] = [];
  #isFirst = true;

  add(note: string): void {
    if (this.#waiting.push(note) > MOST_WAITING) this.#waiting.shift();
  }

  async take({ context, checkpoints, runtime, appended }: Circumstances): Promise<string[]> {
    const notes = [...this.#waiting.splice(0), ...(await restorations(context, checkpoints))];
    if (this.#isFirst) notes.push(...bearings(context, runtime));
    this.#isFirst = false;
    const wasPlanning = lastSaid(context, Object.values(PLAN_MODE)) === PLAN_MODE.on;
    if (wasPlanning !== (runtime.mode === 'plan')) notes.push(wasPlanning ? PLAN_MODE.off : PLAN_MODE.on);
    const addition = appended?.trim();
    if (addition && context.prefix && !context.prefix.system.includes(addition) && !lastSaid(context, [addition])) {
      notes.push(`Further instructions:\n${addition}`);
    }
    return notes;
  }
}

/** The shell is not stored with a conversation, and a model that trusts its last `cd` would work in the wrong folder. */
function bearings({ messages }: Context, { cwd, workspace }: Runtime): string[] {
  const folder = `The working folder is ${cwd}.`;
  if (messages.length > 1)
    return [`The conversation was resumed. ${folder} Earlier jobs and temporary files may be gone.`];
  return cwd === workspace ? [] : [folder];
}

/** Which of these the model was told last. */
function lastSaid({ messages }: Context, notes: readonly string[]): string | undefined {
  for (const { role, content } of messages.toReversed()) {
    for (const block of role === 'user' ? content : []) {
      const said = block.type === 'text' && notes.find((note) => block.text.includes(note));
      if (said) return said;
    }
  }
  return undefined;
}

async function restorations({ lastPromptAt }: Context, checkpoints: Checkpoints): Promise<string[]> {
  // A store that cannot be read has said so at the undo itself.
  const since = lastPromptAt === undefined ? [] : await checkpoints.restorationsSince(lastPromptAt).catch(() => []);
  return since.map(({ kind, label, paths }) => {
    const state = kind === 'undo' ? 'as they were before it' : 'as they were after it';
    return `The user ran ${kind} on the turn "${label}". These files are now ${state}: ${limitList(paths, MOST_PATHS).join(', ')}.`;
  });
}
