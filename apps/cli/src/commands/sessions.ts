import { ConversationStore } from '../agent/conversation/store.ts';
import { print, printJson, warn } from '../frontends/print.ts';
import { workspaceOf } from '../setup/workbench.ts';
import type { Flags } from './flags.ts';

/** `helve sessions`: the newest first. */
export function sessions(flags: Flags): number {
  const conversations = new ConversationStore(workspaceOf(flags), warn).list();
  if (flags.outputFormat && flags.outputFormat !== 'text') {
    printJson(
      conversations.map(({ id, title, updatedAt }) => ({ session_id: id, title, updated_at: new Date(updatedAt) })),
    );
  } else if (!conversations.length) warn('There are no conversations in this folder yet.');
  else for (const { id, title, updatedAt } of conversations) print(`${id}  ${localTime(updatedAt)}  ${title}`);
  return 0;
}

/** Sweden writes dates as ISO does. */
const localTime = (time: number): string =>
  new Date(time).toLocaleString('sv-SE', { dateStyle: 'short', timeStyle: 'short' });
