import { sha256 } from '@helve/system';

const MAX_NAME_LENGTH = 64;
const MAX_SERVER_NAME_LENGTH = 30;
const HASH_LENGTH = 6;

/**
 * Maps each name to a unique valid name of at most `maxLength` characters. A valid name is unchanged. The result does
 * not depend on the order of the names, so a permission rule refers to the same tool on every start.
 */
function uniqueNames(
  names: readonly string[],
  sanitize: (name: string) => string,
  maxLength: number,
): Map<string, string> {
  const uses = new Map<string, number>();
  for (const name of new Set(names)) uses.set(sanitize(name), (uses.get(sanitize(name)) ?? 0) + 1);
  return new Map(
    names.map((name) => {
      const sanitized = sanitize(name);
      if (sanitized && sanitized.length <= maxLength && (sanitized === name || uses.get(sanitized) === 1))
        return [name, sanitized];
      const hash = sha256(name).slice(0, HASH_LENGTH);
      return [name, `${sanitized.slice(0, maxLength - HASH_LENGTH - 1)}-${hash}`];
    }),
  );
}

const replaceInvalid = (name: string): string => name.replace(/[^\w-]/gu, '_');

/**
 * Each server's `mcp__server__` prefix. No prefix begins with another, so a rule for one server cannot match a second.
 */
export function serverPrefixes(servers: readonly string[]): Map<string, string> {
  const sanitize = (name: string): string => replaceInvalid(name).replace(/_+/g, '_').replace(/^_|_$/g, '');
  return new Map(
    [...uniqueNames(servers, sanitize, MAX_SERVER_NAME_LENGTH)].map(([name, safeName]) => [name, `mcp__${safeName}__`]),
  );
}

/** The part of each tool's name that comes after the server's prefix. */
export const toolNames = (tools: readonly string[], prefix: string): Map<string, string> =>
  uniqueNames(tools, replaceInvalid, MAX_NAME_LENGTH - prefix.length);

/** The API also refuses parameters such as `$filter` and `ids[]`. */
export const parameterNames = (parameters: readonly string[]): Map<string, string> =>
  uniqueNames(parameters, (name) => name.replace(/[^\w.-]/gu, '_'), MAX_NAME_LENGTH);
