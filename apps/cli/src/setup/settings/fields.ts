import { CONFIGURABLE_APIS, EFFORTS } from '@helve/model';
import { hostPatternProblem, PERMISSION_MODES, ruleProblem } from '@helve/policy';
import { LONGEST_TIMER_MS } from '@helve/system';
import { gitCommitSettingsSchema } from '@helve/tool-git-commit';
import { z } from 'zod';
import { matcherProblem } from '../../agent/hooks/matcher.ts';

export const SETTINGS_VERSION = 1;
export const SANDBOX_MODES = ['auto', 'require', 'off'] as const;

/** Schemas are built on first use: most starts validate few settings, or none. */
const field = <Kind extends string, Schema extends z.ZodType>(kind: Kind, schema: () => Schema) => ({ kind, schema });

/** A rule with a wrongly decoded character would silently match nothing. */
const text = (): z.ZodString =>
  z
    .string()
    .trim()
    .min(1)
    .regex(/^[^\uFFFD]*$/, 'it holds a character that is not UTF-8, so save the file as UTF-8');
const count = (): z.ZodInt => z.int().positive();

function checkedText(problemOf: (text: string) => string | undefined, base = text()): z.ZodString {
  return base.superRefine((value, context) => {
    const problem = problemOf(value);
    if (problem) context.addIssue(problem);
  });
}

const rule = (asRule: (text: string) => string = String): z.ZodString =>
  checkedText((value) => ruleProblem(asRule(value)));
const host = (): z.ZodString => checkedText(hostPatternProblem);
const address = (): z.ZodURL => z.url({ protocol: /^https?$/, error: 'expected an http:// or https:// address' });

function provider() {
  const variable = z
    .string()
    .regex(/^[A-Za-z_]\w*$/, 'expected the name of an environment variable, not the key itself');
  return z.strictObject({ api: z.enum(CONFIGURABLE_APIS), baseUrl: address(), apiKeyVariable: variable.optional() });
}

/** Dollars for a million tokens. */
function price() {
  const dollars = z.number().nonnegative();
  return z.strictObject({
    input: dollars,
    output: dollars,
    cacheRead: dollars.optional(),
    cacheWrite: dollars.optional(),
  });
}

/** One handler of an event, together with the matcher of its group. Each is an entry, so each is trusted separately. */
function hook() {
  return z.object({
    matcher: checkedText(matcherProblem, z.string()).optional(),
    command: text(),
    args: z.array(z.string()).optional(),
    if: rule().optional(),
    timeout: z.coerce.number().positive().optional(),
    async: z.boolean().optional(),
    onFailure: z.enum(['block', 'continue']).optional(),
  });
}

const variableValue = () =>
  z.union([z.string().regex(/^[^\0]*$/), z.number(), z.boolean()], 'expected text').transform(String);

/**
 * Every setting. A later `value` replaces an earlier one; the items of a `list` and the members of a `map` add up.
 * A `restriction` can only tighten, so it needs no trust.
 */
export const FIELDS = {
  model: field('value', text),
  baseUrl: field('value', address),
  providers: field('map', provider),
  effort: field('value', () => z.enum(EFFORTS)),
  contextWindow: field('value', count),
  maxOutputTokens: field('value', count),
  stallTimeoutMs: field('value', count),
  prices: field('map', price),
  'permissions.allow': field('list', rule),
  'permissions.ask': field('restriction', rule),
  'permissions.deny': field('restriction', rule),
  'permissions.defaultMode': field('value', () => z.enum(PERMISSION_MODES)),
  'permissions.disableBypassPermissionsMode': field('restriction', () => z.literal('disable')),
  'permissions.additionalDirectories': field('list', text),
  'sandbox.mode': field('value', () => z.enum(SANDBOX_MODES)),
  'sandbox.network': field('value', () => z.boolean('expected true, false or { "allowedDomains": [...] }')),
  'sandbox.network.allowedDomains': field('list', host),
  'sandbox.network.deniedDomains': field('restriction', host),
  'sandbox.bridgePorts': field('value', z.boolean),
  'sandbox.writablePaths': field('list', text),
  'sandbox.excludedCommands': field('list', () => rule((pattern) => `Bash(${pattern})`)),
  'undo.exclude': field('list', text),
  notifications: field('value', z.boolean),
  gitCommit: field('value', () => gitCommitSettingsSchema),
  mcpServers: field('map', z.unknown),
  mcpStartTimeoutMs: field('value', () => count().max(LONGEST_TIMER_MS)),
  env: field('map', variableValue),
  hooks: field('list', hook),
  disableAllHooks: field('value', z.boolean),
};

export type Key = keyof typeof FIELDS;
export type ValueOf<K extends Key> = z.output<ReturnType<(typeof FIELDS)[K]['schema']>>;

/** One value, list item or map member, and where it came from. */
export interface Entry {
  /** `tools` (the code in `.helve/tools`) and `content` are not settings, but need trust as settings do. */
  key: Key | 'tools' | 'content';
  /** A map member's name, or a hook's event. */
  name?: string;
  value: unknown;
  source: string;
}

/** Something in another kind of file that allows or runs things. The user is shown `description`. */
export function contentEntry(file: string, description: string, value: unknown = null): Entry {
  return { key: 'content', name: description, value, source: file };
}

/** The source is part of the identity, because which of two values wins depends on their files. */
export const identityOf = ({ key, name, value, source }: Entry): string => JSON.stringify([key, name, value, source]);

/** Returns a test for whether an entry is identical to one of these. */
export function memberOf(entries: readonly Entry[]): (entry: Entry) => boolean {
  const identities = new Set(entries.map(identityOf));
  return (entry) => identities.has(identityOf(entry));
}

export const isKey = (key: string): key is Key => Object.hasOwn(FIELDS, key);

export const kindOf = ({ key }: Pick<Entry, 'key'>): (typeof FIELDS)[Key]['kind'] =>
  isKey(key) ? FIELDS[key].kind : 'list';
