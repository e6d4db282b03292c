import { ConversationStore } from '../agent/conversation/store.ts';
import { print, printJson, warn } from '../frontends/print.ts';
import type { Flags } from '../setup/flags.ts';
import { dataPath } from '../setup/locations.ts';
import { workspaceOf } from '../setup/settings/flags.ts';

/** `helve sessions`: the newest first. */
export function sessions(flags: Flags): number {
  const conversations = new ConversationStore(workspaceOf(flags), dataPath(), warn).list();
  if (flags.outputFormat && flags.outputFormat !== 'text') {
    printJson(
      conversations.map(({ id, title, updatedAt }) => ({ session_id: id, title, updated_at: new Date(updatedAt) })),
    );
  } else if (!conversations.length) warn('There are no conversations in this folder yet.');
  else for (const { id, title, updatedAt } of conversations) print(`${id}  ${localTime(updatedAt)}  ${title}`);
  return 0;
}

/** The Swedish locale formats dates in ISO 8601 order. */
const localTime = (time: number): string =>
  new Date(time).toLocaleString('sv-SE', { dateStyle: 'short', timeStyle: 'short' });
