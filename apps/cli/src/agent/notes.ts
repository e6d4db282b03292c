import type { Checkpoints } from '@helve/checkpoint';
import { limitList } from '@helve/core';
import type { Runtime, Scope } from '@helve/runtime';
import { TOOLS_THAT_LIST_DEFINITIONS } from '../tools.ts';
import type { Conversation } from './conversation/conversation.ts';
import type { ModelContext } from './conversation/model-context.ts';
import type { Announced } from './conversation/records.ts';
import type { Toolset } from './toolset.ts';

const MAX_PENDING = 20;
const MAX_PATHS = 30;
const PLAN_MODE_ON =
  'Plan mode is on: nothing can be changed, and commands have no network. Investigate, then propose a plan.';
const READ_ONLY = 'Nothing can be changed, and commands have no network. Investigate, then report.';
const PLAN_MODE_OFF = 'Plan mode is off: changes are possible again.';

/** Tells the model what happened. Notes are sent with the next prompt or tool result, since the prefix must not change. */
export class Notes {
  readonly #pending: string[] = [];
  #isFirstPrompt = true;

  add(note: string): void {
    if (this.#pending.push(note) > MAX_PENDING) this.#pending.shift();
  }

  /** Passes on the notes that were not sent. */
  moveTo(other: Notes): void {
    for (const note of this.#pending.splice(0)) other.add(note);
  }

  /** Stores the notes for the next request of a running turn. */
  flush(conversation: Conversation, scope: Scope): void {
    for (const text of this.#pending.splice(0)) conversation.add({ type: 'note', text });
    const { text, announced } = modeChange(conversation.context, scope);
    if (text) conversation.add({ type: 'note', text, announced });
  }

  /** Returns the notes for the next prompt, and the state that they announce. */
  async take(
    conversation: Conversation,
    { checkpoints, runtime }: Toolset,
    appendedPrompt = '',
  ): Promise<{ notes: string[]; announced: Announced }> {
    const { context } = conversation;
    const notes = [...this.#pending.splice(0), ...(await restorationNotes(conversation, checkpoints))];
    const announced: Announced = {};
    if (this.#isFirstPrompt) notes.push(...workingFolderNote(context, runtime));
    this.#isFirstPrompt = false;

    if (context.workspace !== undefined && context.workspace !== runtime.workspace) {
      notes.push(
        `The project's folder was moved from ${context.workspace} to ${runtime.workspace}. Use the new path in place of the old one.`,
      );
      announced.workspace = runtime.workspace;
    }

    const mode = modeChange(context, runtime);
    if (mode.text) notes.push(mode.text);
    Object.assign(announced, mode.announced);

    const instructions = appendedPrompt.trim();
    const isInPrefix = context.prefix?.system.includes(instructions) ?? true;
    if (!isInPrefix && instructions !== context.announced.instructions) {
      notes.push(`Further instructions:\n${instructions}`);
      announced.instructions = instructions;
    }

    const changed = changedDescriptions(context, runtime);
    for (const [name, text] of changed)
      notes.push(text ? `The ${name} tool's description is now:\n${text}` : `The ${name} tool is no longer available.`);
    if (changed.length)
      announced.toolDescriptions = { ...context.announced.toolDescriptions, ...Object.fromEntries(changed) };
    return { notes, announced };
  }
}

/** There is no `text` if the mode has not changed. Of the modes that a conversation starts in, only plan mode is named. */
export function modeChange(
  { announced: known }: ModelContext,
  { mode, agent }: Scope,
): { text?: string; announced: Announced } {
  const planMode = mode === 'plan';
  if (planMode !== known.planMode) {
    const whenOn = agent ? READ_ONLY : PLAN_MODE_ON;
    return { text: planMode ? whenOn : PLAN_MODE_OFF, announced: { planMode, mode } };
  }
  if (mode === known.mode) return { announced: {} };
  return {
    text: known.mode && `The user changed the permission mode from ${known.mode} to ${mode}.`,
    announced: { mode },
  };
}

function changedDescriptions({ prefix, announced }: ModelContext, { tools }: Scope): [name: string, text: string][] {
  return TOOLS_THAT_LIST_DEFINITIONS.flatMap((name) => {
    const isNamed = (tool: { name: string }): boolean => tool.name === name;
    const known = announced.toolDescriptions?.[name] ?? prefix?.tools.find(isNamed)?.description;
    const current = tools.find(isNamed)?.description ?? '';
    return known === undefined || known === current ? [] : [[name, current]];
  });
}

/** The working folder is not stored, and a model that relied on its last `cd` would work in the wrong one. */
function workingFolderNote({ messages }: ModelContext, { cwd, workspace }: Runtime): string[] {
  const folder = `The working folder is ${cwd}.`;
  if (messages.length > 1)
    return [`The conversation was resumed. ${folder} Earlier jobs and temporary files may be gone.`];
  return cwd === workspace ? [] : [folder];
}

async function restorationNotes({ context, author }: Conversation, checkpoints: Checkpoints): Promise<string[]> {
  const last = context.requests.at(-1);
  // If the store cannot be read, the undo itself has already reported that.
  const since = last ? await checkpoints.restorationsSince(last.at, author).catch(() => []) : [];
  // A review can revert hundreds of hunks, so they share one note.
  const reviewed = new Set(since.flatMap(({ isPartial, paths }) => (isPartial ? paths : [])));
  const notes = since.flatMap(({ kind, label, paths, isPartial, isRewind }) => {
    if (isPartial) return [];
    const action = isRewind && kind === 'undo' ? 'rewound the files to before' : `ran ${kind} on`;
    const turns = `the turn "${label}"${isRewind && kind === 'redo' ? ' and the later ones' : ''}`;
    const state = kind === 'undo' ? 'as they were before it' : 'as they were after it';
    return `The user ${action} ${turns}. These files are now ${state}: ${listPaths(paths)}.`;
  });
  if (reviewed.size === 0) return notes;
  return [
    ...notes,
    `The user reviewed your changes, and reverted some of them in: ${listPaths([...reviewed])}. Read these files again before you edit them, and do not repeat a reverted change unless asked.`,
  ];
}

const listPaths = (paths: string[]): string => limitList(paths, MAX_PATHS).join(', ');
