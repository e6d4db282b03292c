import type { TrustRequest } from '../../setup/settings/load.ts';
import { describeTrust } from '../wording.ts';
import { plainContent } from './content.ts';
import type { Editor } from './editor.ts';

/**
 * The questions about which settings may take effect. An editor cannot be asked about a session before it has been
 * created, so the agent opens without those settings, and the questions wait for the first prompt.
 */
export class TrustQuestions {
  /** Keyed by the whole request, so that an answer covers only the settings that were shown. */
  readonly #answers = new Map<string, boolean>();
  #waiting: TrustRequest[] = [];

  /** Gives the user's answer, or else no, for now. */
  readonly answer = async (request: TrustRequest): Promise<boolean> => {
    const answer = this.#answers.get(JSON.stringify(request));
    if (answer === undefined) this.#waiting.push(request);
    return answer ?? false;
  };

  /** Returns true if the user accepted something, so that the agent must be opened again. */
  async askWaiting(editor: Editor, signal: AbortSignal): Promise<boolean> {
    let hasAccepted = false;
    for (const request of this.#waiting.splice(0)) {
      // If the editor cannot ask, the settings stay untrusted and a notice says so.
      const answer = await ask(editor, request, signal).catch(() => false);
      if (answer === undefined) this.#waiting.push(request);
      else this.#answers.set(JSON.stringify(request), answer);
      hasAccepted ||= answer === true;
    }
    // Opening the agent again raises the unanswered questions again.
    if (hasAccepted) this.#waiting = [];
    return hasAccepted;
  }
}

async function ask(editor: Editor, request: TrustRequest, signal: AbortSignal): Promise<boolean | undefined> {
  const { title, place, introduction, warning, yes, no } = describeTrust(request);
  const lines = [place, introduction, ...request.grants.map((grant) => `• ${grant}`), warning];
  const chosen = await editor.choose(
    { title, content: plainContent(lines.join('\n')) },
    [
      { name: no, kind: 'reject_once', value: false },
      { name: yes, kind: 'allow_always', value: true },
    ],
    signal,
  );
  return chosen?.value;
}
