import { firstChars, type Job } from '@helve/core';

const MAX_COMMAND_LENGTH = 100;

/** A sentence for the model and for the user, about a job that ended by itself. */
export function describeJobEnd({ id, command, ending }: Job): string {
  const line = command.trim().replace(/\s+/g, ' ');
  const shown = line.length > MAX_COMMAND_LENGTH ? `${firstChars(line, MAX_COMMAND_LENGTH)}…` : line;
  const how = ending?.kind === 'exit' ? `exited with code ${ending.code}` : 'ended';
  return `The background job ${id} ${ending?.kind === 'signal' ? `was killed by ${ending.signal}` : how}: ${shown}`;
}
