import { localImportsOf, type SourceFile } from './sources.ts';

/** Finds the import cycles among one workspace's files. */
export function cycleProblems(sources: readonly SourceFile[]): string[] {
  const importsByFile = new Map(sources.map((source) => [source.file, localImportsOf(source)]));
  const visited = new Set<string>();
  const visit = (file: string, importers: string[]): string[] => {
    if (importers.includes(file))
      return [`import cycle: ${[...importers.slice(importers.indexOf(file)), file].join(' → ')}`];
    if (visited.has(file)) return [];
    visited.add(file);
    return (importsByFile.get(file) ?? []).flatMap((imported) => visit(imported, [...importers, file]));
  };
  return sources.flatMap(({ file }) => visit(file, []));
}
