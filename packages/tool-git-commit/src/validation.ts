import type { ToolContext, Validation } from '@helve/core';
import { planCommit } from './plan/plan.ts';
import type { CommitRequest, CommitSettings } from './types.ts';
import { describeFinding, formatList, subjectOf } from './utils.ts';

const ADVICE = 'Say what changed and where, such as "Fix the crash on an empty password".';

/** Checks the input first, because that is cheap. Planning throws if the commit is not possible. */
export async function validate(request: CommitRequest, context: ToolContext): Promise<Validation> {
  const problem = findScopeProblem(request, context) ?? (await findMessageProblem(request.message, request.settings));
  if (problem) return { ok: false, message: problem };

  const { findings } = await context.once(planCommit, request);
  if (!findings.length) return { ok: true };
  const message = [
    'This commit contains content that may be secret or unwanted:',
    formatList(findings.map(describeFinding)),
    'Take it out, or leave the file out. If it is a false alarm, only the user can let it through.',
  ].join('\n');
  return { ok: false, overridable: true, message };
}

function findScopeProblem({ scope, files }: CommitRequest, { changes }: ToolContext): string | undefined {
  if (scope !== 'mine') return undefined;
  if (changes.conversation === undefined) {
    return 'scope "mine" needs a conversation whose changes are recorded, and this call has none. Leave scope out to commit the files whole.';
  }
  return files ? undefined : 'scope "mine" needs files. Name the paths to commit, or "." for the whole working folder.';
}

async function findMessageProblem(message: string, settings: CommitSettings): Promise<string | undefined> {
  const { minMessageLength, maxMessageLength, maxSubjectLength, vagueSubjects } = settings;
  const subject = subjectOf(message);
  if (isLongerThan(maxMessageLength, message)) return `The message is over ${maxMessageLength} characters. Shorten it.`;
  if (message.includes('\0')) return 'The message contains a NUL character, which git cannot store. Remove it.';
  if (!subject) return `The subject (the message's first line) is empty. ${ADVICE}`;
  if (isLongerThan(maxSubjectLength, subject)) {
    return `The subject is over ${maxSubjectLength} characters. Shorten it, and put the rest after a blank line.`;
  }
  if (isVague(subject, vagueSubjects)) return `The subject "${subject}" is too vague. ${ADVICE}`;

  const { default: stringWidth } = await import('string-width');
  const isShort = stringWidth(message.trim().replace(/\s+/g, ' ')) < minMessageLength;
  return isShort ? `The message is too short: it needs ${minMessageLength} characters. ${ADVICE}` : undefined;
}

/** Counts characters, which are one or two UTF-16 units each. */
const isLongerThan = (limit: number, text: string): boolean => text.length > 2 * limit || [...text].length > limit;

/** Ignores case, punctuation, repetition and a conventional-commit prefix. */
function isVague(subject: string, vagueWords: readonly string[]): boolean {
  const vague = new Set(vagueWords.map((word) => word.toLowerCase()));
  const description = subject.toLowerCase().replace(/^[a-z]+!?:/, '');
  const words = description.match(/[\p{L}\p{N}]+/gu) ?? [];
  return vague.has(description.trim()) || words.every((word) => vague.has(word));
}
