const FLAGS = { undo: ['--dry-run', '--force', '--rest'], redo: ['--dry-run', '--force'] };

/** Parses what follows `/undo` or `/redo`. */
export function parseRestoreFlags(
  command: keyof typeof FLAGS,
  argument: string,
): Record<'dryRun' | 'force' | 'rest', boolean> {
  const known = FLAGS[command];
  const flags = argument.split(/\s+/).filter(Boolean);
  if (flags.some((flag) => !known.includes(flag)))
    throw new Error(`/${command} takes only ${known.join(', ')}. Repeat it for more turns.`);
  return { dryRun: flags.includes('--dry-run'), force: flags.includes('--force'), rest: flags.includes('--rest') };
}
