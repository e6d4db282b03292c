import { pluralize, truncateMiddle } from '@helve/core';
import { MAX_LISTED_FILES, MAX_SHOWN_DIFF } from './constants.ts';
import type { ReplacePlan } from './plan.ts';
import type { ReplaceData } from './types.ts';

export async function dataOf(plan: ReplacePlan, isDryRun: boolean): Promise<ReplaceData> {
  const files: ReplaceData['files'] = [];
  for (const { change, replacements } of plan.files) files.push({ ...(await change.diff()), replacements });
  return { files, replacements: files.reduce((sum, file) => sum + file.replacements, 0), isDryRun };
}

export const combinedDiff = ({ files }: ReplaceData): string => files.map(({ diff }) => diff).join('');

/** Shows the first warning and counts the rest, because there can be one for each of a thousand files. */
export function diffWarningsOf({ files }: ReplaceData): string[] {
  const [first, ...rest] = files.flatMap(({ warning }) => warning ?? []);
  if (!first) return [];
  return rest.length > 0 ? [first, `The diff is cut in ${pluralize(rest.length, 'more file')} too.`] : [first];
}

export function headlineOf({ files, replacements }: ReplaceData): string {
  return `${pluralize(replacements, 'replacement')} in ${pluralize(files.length, 'file')}`;
}

export function reportOf(plan: ReplacePlan, data: ReplaceData): string {
  const unlisted = data.files.length - MAX_LISTED_FILES;
  return [
    data.isDryRun ? `Dry run, nothing changed. It would make ${headlineOf(data)}:` : `Made ${headlineOf(data)}:`,
    ...data.files.slice(0, MAX_LISTED_FILES).map(({ path, replacements }) => `${path}: ${replacements}`),
    ...(unlisted > 0 ? [`… and ${pluralize(unlisted, 'more file')}`] : []),
    ...plan.warnings,
    ...(data.isDryRun ? ['', truncateMiddle(combinedDiff(data), 'Narrow the glob to see them.', MAX_SHOWN_DIFF)] : []),
  ].join('\n');
}
