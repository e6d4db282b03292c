/** Whether the first version number in a program's output, such as "git version 2.39.5", is older than `oldest`. */
export function isOlderThan(output: string, oldest: string): boolean {
  const version = /\d+(\.\d+)+/.exec(output)?.[0].split('.') ?? [];
  const differences = oldest.split('.').map((part, index) => Number(version[index] ?? 0) - Number(part));
  return version.length > 0 && (differences.find((difference) => difference !== 0) ?? 0) < 0;
}
