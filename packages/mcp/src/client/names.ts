import { createHash } from 'node:crypto';

const LONGEST_NAME = 64;
const LONGEST_SERVER = 30;
const HASH_LENGTH = 6;

/**
 * Gives each name a distinct spelling that fits. A name that is fine keeps it. The outcome does not depend on the
 * order of the names, so a permission rule means the same tool at every start.
 */
function respell(names: readonly string[], mend: (name: string) => string, longest: number): Map<string, string> {
  const uses = new Map<string, number>();
  for (const name of new Set(names)) uses.set(mend(name), (uses.get(mend(name)) ?? 0) + 1);
  return new Map(
    names.map((name) => {
      const mended = mend(name);
      if (mended && mended.length <= longest && (mended === name || uses.get(mended) === 1)) return [name, mended];
      const hash = createHash('sha256').update(name).digest('hex').slice(0, HASH_LENGTH);
      return [name, `${mended.slice(0, longest - HASH_LENGTH - 1)}-${hash}`];
    }),
  );
}

const plain = (name: string): string => name.replace(/[^\w-]/gu, '_');

/** Each server's `mcp__server__`. None starts another, or a rule for one server would cover two. */
export function serverPrefixes(servers: readonly string[]): Map<string, string> {
  const mend = (name: string): string => plain(name).replace(/_+/g, '_').replace(/^_|_$/g, '');
  return new Map([...respell(servers, mend, LONGEST_SERVER)].map(([name, spelling]) => [name, `mcp__${spelling}__`]));
}

/** What follows the prefix in the name of each of a server's tools. */
export const toolNames = (tools: readonly string[], prefix: string): Map<string, string> =>
  respell(tools, plain, LONGEST_NAME - prefix.length);

/** The API also refuses parameters such as `$filter` and `ids[]`. */
export const parameterNames = (parameters: readonly string[]): Map<string, string> =>
  respell(parameters, (name) => name.replace(/[^\w.-]/gu, '_'), LONGEST_NAME);
