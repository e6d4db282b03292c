import type { Checkpoints } from '@helve/checkpoint';
import { limitList } from '@helve/core';
import type { Runtime, Scope } from '@helve/runtime';
import type { Conversation } from './conversation/conversation.ts';
import type { ModelContext } from './conversation/model-context.ts';
import type { Announced } from './conversation/records.ts';
import type { Toolset } from './toolset.ts';

const MAX_PENDING = 20;
const MAX_PATHS = 30;
const PLAN_MODE_ON =
  'Plan mode is on: nothing can be changed, and commands have no network. Investigate, then propose a plan.';
const PLAN_MODE_OFF = 'Plan mode is off: changes are possible again.';

const isSkillTool = ({ name }: { name: string }): boolean => name === 'Skill';

/** Tells the model what happened between prompts. Notes are sent with the next prompt, since the prefix must not change. */
export class Notes {
  readonly #pending: string[] = [];
  #isFirstPrompt = true;

  add(note: string): void {
    if (this.#pending.push(note) > MAX_PENDING) this.#pending.shift();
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

    const modeNote = planModeNote(context, runtime);
    if (modeNote) notes.push(modeNote.text);
    Object.assign(announced, modeNote?.announced);

    const instructions = appendedPrompt.trim();
    const isInPrefix = context.prefix?.system.includes(instructions) ?? true;
    if (!isInPrefix && instructions !== context.announced.instructions) {
      notes.push(`Further instructions:\n${instructions}`);
      announced.instructions = instructions;
    }
    const skills = runtime.tools.find(isSkillTool)?.description;
    const knownSkills = context.announced.skills ?? context.prefix?.tools.find(isSkillTool)?.description;
    if (knownSkills !== undefined && knownSkills !== (skills ?? '')) {
      notes.push(skills ? `The Skill tool's description is now:\n${skills}` : 'There are no skills any more.');
      announced.skills = skills ?? '';
    }
    return { notes, announced };
  }
}

/** Undefined if the model already knows whether plan mode is on. */
export function planModeNote(
  context: ModelContext,
  { mode }: Scope,
): { text: string; announced: Announced } | undefined {
  const planMode = mode === 'plan';
  if (planMode === context.announced.planMode) return undefined;
  return { text: planMode ? PLAN_MODE_ON : PLAN_MODE_OFF, announced: { planMode } };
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
