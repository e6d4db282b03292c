import { messageOf } from '@helve/core';
import type { Flags } from '../flags.ts';
import { configPath } from '../locations.ts';
import type { Entry } from './fields.ts';
import { flagEntries } from './flags.ts';
import { readProjectEntries } from './project.ts';
import { readEntries } from './read.ts';
import { Settings } from './settings.ts';
import { compareWithTrusted, readTrusted, storeTrusted } from './trust.ts';

export interface LoadOptions {
  workspace: string;
  flags: Flags;
  onProblem(text: string): void;
  askTrust?(request: { workspace: string; changed: boolean; grants: string[] }): Promise<boolean>;
}

/** The user's settings, then as much of the project's as is trusted, then the flags. */
export async function loadSettings(options: LoadOptions): Promise<Settings> {
  const { flags, onProblem } = options;
  const fromFlags = flagEntries(flags, onProblem);
  const fromUser = readEntries(configPath('settings.json'), { onProblem });
  return new Settings([...fromUser, ...(await trustedProjectEntries(fromUser, options)), ...fromFlags]);
}

async function trustedProjectEntries(
  fromUser: Entry[],
  { workspace, flags, onProblem, askTrust }: LoadOptions,
): Promise<Entry[]> {
  const current = readProjectEntries(workspace, onProblem);
  const trusted = readTrusted(workspace);
  const { inForce, pending } = compareWithTrusted(workspace, { fromUser, current, trusted });
  const wasTrusted = trusted !== undefined;
  if (pending.length && !flags.trust && !(await askTrust?.({ workspace, changed: wasTrusted, grants: pending }))) {
    const lead = wasTrusted ? "This project's settings changed since you trusted them" : 'This project is not trusted';
    onProblem([`${lead}, so these settings are ignored. To accept them, run with --trust.`, ...pending].join('\n  '));
    return inForce;
  }
  const hasChanged = JSON.stringify(current) !== JSON.stringify(trusted ?? []);
  try {
    if (hasChanged && (wasTrusted || flags.trust || pending.length)) storeTrusted(workspace, current);
  } catch (error) {
    onProblem(`The project is trusted for this run, but that could not be stored: ${messageOf(error)}`);
  }
  return current;
}
