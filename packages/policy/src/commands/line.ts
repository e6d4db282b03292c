import { isScratch } from '../paths/judge.ts';
import { isHarmlessDevice } from '../paths/places.ts';
import { type PathUse, type Usage, usageOf } from '../programs/usage.ts';
import { literalPattern } from '../rules/command-pattern.ts';
import type { CallScope } from '../scope.ts';
import { analyse } from '../shell/analyse.ts';
import { textsOf } from '../shell/args.ts';
import type { Command, Redirection, Step, Unknown } from '../shell/types.ts';
import { locateUse } from './access.ts';

export type Part = Command & Usage;

/** A line of shell text, taken apart. */
export interface Line {
  text: string;
  parts: readonly Part[];
  redirections: readonly Redirection[];
  unknowns: readonly Unknown[];
  hasForkBomb: boolean;
}

const LONGEST_SHOWN = 100;

export function readLine(text: string, scope: CallScope): Line {
  const steps = analyse(text, scope);
  const only = <Kind extends Step['kind']>(kind: Kind): Extract<Step, { kind: Kind }>[] =>
    steps.filter((step): step is Extract<Step, { kind: Kind }> => step.kind === kind);
  const parts = only('command').map((command): Part => {
    const usage: Usage =
      command.role === 'plumbing' ? { isReadOnly: true, paths: [] } : usageOf(command, scope.inspector);
    return { ...command, ...usage, isReadOnly: usage.isReadOnly || onlyWritesScratch(usage, scope) };
  });
  return {
    text,
    parts,
    redirections: only('redirection'),
    unknowns: only('unknown'),
    hasForkBomb: only('forkBomb').length > 0,
  };
}

/** `tee /tmp/log` is as free as `> /tmp/log`. */
const onlyWritesScratch = ({ onlyWritesPaths, paths }: Usage, scope: CallScope): boolean =>
  onlyWritesPaths === true &&
  paths.every(
    (use) =>
      isHarmlessDevice(use.path.text) ||
      locateUse(use, scope).some(({ target }) => target && isScratch(target.real, scope)),
  );

/** The commands that need an approval. */
export const changersOf = ({ parts }: Line): Part[] =>
  parts.filter((part) => part.role === 'program' && !part.isReadOnly);

export const useOf = ({ access, path, cwd }: Redirection): PathUse => ({ how: access, path, cwd });

/** One short line for a message, between backticks. */
export function quoted(text: string): string {
  const characters = [...text.slice(0, 4 * LONGEST_SHOWN).replace(/[\p{Cc}\p{Cf}]+/gu, ' ')];
  return `\`${characters.slice(0, LONGEST_SHOWN).join('')}${characters.length > LONGEST_SHOWN ? '…' : ''}\``;
}

export const showCommand = ({ args }: Command): string =>
  quoted(
    args
      .slice(0, LONGEST_SHOWN)
      .map((arg) => (arg.computed || arg.matches ? arg.text : literalPattern(textsOf([arg]))))
      .join(' '),
  );
