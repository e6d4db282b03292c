import type { GlobData } from './types.ts';

const NO_MATCH =
  'No files match. Folders, links and secret files are not listed, nor an ignored folder unless it is given as path.';

export function formatListing({ paths, total }: GlobData, hasUnreadable: boolean): string {
  const lines = total === 0 ? [NO_MATCH] : [...paths];
  if (paths.length < total) lines.push(`[Showing ${paths.length} of ${total} files. Narrow the pattern or the path.]`);
  if (hasUnreadable) lines.push('[Some files or folders could not be read, so there may be more.]');
  return lines.join('\n');
}
