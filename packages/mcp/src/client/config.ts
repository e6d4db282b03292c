import { type Environment, isObject, LONGEST_TIMER_MS } from '@helve/system';
import { z } from 'zod';

const DEFAULT_CALL_TIMEOUT_MS = 120_000;
const VARIABLE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** Unknown keys are ignored, because other agents read the same files and have keys of their own. */
function schemasFor(env: Environment) {
  // People write ports and flags unquoted.
  const text = z.union([z.string(), z.number(), z.boolean()], 'expected text').transform((value, context) =>
    String(value).replace(VARIABLE, (whole, name: string, fallback?: string) => {
      const found = fallback === undefined ? env[name] : env[name] || fallback;
      if (found === undefined) context.addIssue(`${name} is not set. Set it, or write \${${name}:-default}`);
      return found ?? whole;
    }),
  );
  const timeout = z.number().positive().max(LONGEST_TIMER_MS).default(DEFAULT_CALL_TIMEOUT_MS);
  const roots = z.boolean().optional();
  return {
    local: z.object({
      type: z.literal('stdio', 'expected "stdio" for an entry with a command').default('stdio'),
      command: text.pipe(z.string().min(1, 'expected a program')),
      args: z.array(text).default([]),
      env: z.record(z.string(), text).default({}),
      cwd: text.default('.'),
      timeout,
      roots,
    }),
    remote: z.object({
      type: z.enum(['http', 'streamable-http', 'sse']).default('http'),
      url: text.pipe(z.url({ protocol: /^https?$/, error: 'expected an http or https address' })),
      headers: z.record(z.string(), text).default({}),
      oauth: z
        .object({
          clientId: text,
          clientSecret: text,
          clientMetadataUrl: text,
          callbackPort: z.int().min(1).max(65_535),
          scopes: text,
        })
        .partial()
        .default({}),
      timeout,
      roots,
    }),
  };
}

type Schemas = ReturnType<typeof schemasFor>;
export type LocalConfig = z.output<Schemas['local']>;
export type RemoteConfig = z.output<Schemas['remote']>;
export type ServerConfig = LocalConfig | RemoteConfig;

/** A server with its own Authorization header has no login. */
export const usesOAuth = ({ headers }: RemoteConfig): boolean =>
  !Object.keys(headers).some((name) => name.toLowerCase() === 'authorization');

/** Validates one entry of `mcpServers` and expands its variables. Throws an error that says what to fix. */
export function parseConfig(entry: unknown, env: Environment): ServerConfig {
  if (!isObject(entry) || !('command' in entry || 'url' in entry)) {
    throw new Error('Its entry must be an object with a "command" or a "url".');
  }
  const parsed = schemasFor(env)['command' in entry ? 'local' : 'remote'].safeParse(entry);
  if (parsed.success) return parsed.data;
  throw new Error(parsed.error.issues.map(({ path, message }) => `In "${path.join('.')}": ${message}.`).join(' '));
}
