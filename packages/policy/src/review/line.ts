import { isTemporary } from '../access/resolve.ts';
import type { FileRedirection, ShellCommand, ShellStep, UnknownSyntax } from '../command/types.ts';
import type { PolicyCallContext } from '../context.ts';
import { isHarmlessDevice } from '../paths/locations.ts';
import { behaviourOf } from '../programs/behaviour.ts';
import type { CommandBehaviour, PathUse } from '../programs/types.ts';
import { listSteps } from '../shell/analyse.ts';
import { resolvePathUse } from './resolve-paths.ts';

export type ClassifiedCommand = ShellCommand & CommandBehaviour;

/** A line of shell text, split into its commands, its redirections and the syntax that could not be analysed. */
export interface AnalysedLine {
  text: string;
  commands: readonly ClassifiedCommand[];
  redirections: readonly FileRedirection[];
  unknowns: readonly UnknownSyntax[];
  hasForkBomb: boolean;
  /** There is a here-document inside `$(…)` or `<(…)`. */
  hasSubstitutedHereDocument: boolean;
}

export function analyseLine(text: string, context: PolicyCallContext): AnalysedLine {
  const steps = listSteps(text, context);
  const only = <Kind extends ShellStep['kind']>(kind: Kind): Extract<ShellStep, { kind: Kind }>[] =>
    steps.filter((step): step is Extract<ShellStep, { kind: Kind }> => step.kind === kind);
  const commands = only('command').map((command): ClassifiedCommand => {
    const behaviour: CommandBehaviour =
      command.role === 'passthrough' ? { isReadOnly: true, paths: [] } : behaviourOf(command, context.inspector);
    return {
      ...command,
      ...behaviour,
      isReadOnly: behaviour.isReadOnly || onlyWritesTemporaryFiles(behaviour, context),
    };
  });
  return {
    text,
    commands,
    redirections: only('redirection'),
    unknowns: only('unknown'),
    hasForkBomb: only('forkBomb').length > 0,
    hasSubstitutedHereDocument: only('substitutedHereDocument').length > 0,
  };
}

/** `tee /tmp/log` needs no approval, just as `> /tmp/log` needs none. */
const onlyWritesTemporaryFiles = ({ onlyWritesPaths, paths }: CommandBehaviour, context: PolicyCallContext): boolean =>
  onlyWritesPaths === true &&
  paths.every(
    (use) =>
      isHarmlessDevice(use.path.text) ||
      resolvePathUse(use, context).some(({ target }) => target && isTemporary(target.real, context)),
  );

/** The commands that may change something, and so need approval. */
export const mutatingCommands = ({ commands }: AnalysedLine): ClassifiedCommand[] =>
  commands.filter((command) => command.role === 'program' && !command.isReadOnly);

export const redirectionUse = ({ access, path, cwd }: FileRedirection): PathUse => ({ how: access, path, cwd });
