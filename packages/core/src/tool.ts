import type { z } from 'zod';
import type { ToolContext } from './context.ts';
import type { Effect } from './effect.ts';
import type { Preview, Progress, ToolResult, ToolReturn, Validation } from './result.ts';
import { type InputJsonSchema, toJsonSchema } from './schema.ts';

type Awaitable<Value> = Value | Promise<Value>;

interface Hooks<Input, Data, PreviewData> {
  /** What the call would do. It may look at the machine, but not change it. */
  effects?(input: Input, context: ToolContext): Awaitable<Effect[]>;
  /** What must hold before the call runs. Throwing a ToolError refuses it too. */
  validateInput?(input: Input, context: ToolContext): Awaitable<Validation>;
  /** Built only when the user is asked. */
  preview?(input: Input, context: ToolContext): Awaitable<Preview<PreviewData>>;
  /** Text or an Ink element, for a one-file tool. A packaged tool exports `./ui` instead. */
  renderToolUse?(input: Input): unknown;
  renderToolResult?(result: ToolResult<Data>, input: Input): unknown;
}

type Body<Input, Data> =
  | { call(input: Input, context: ToolContext): AsyncGenerator<Progress | string, ToolReturn<Data>>; execute?: never }
  | { execute(input: Input, context: ToolContext): Awaitable<ToolReturn<Data>>; call?: never };

export type ToolDefinition<
  Schema extends z.ZodType,
  Data = unknown,
  PreviewData = unknown,
  Name extends string = string,
> = {
  name: Name;
  /** What the model reads: when to use the tool, and what its errors mean. */
  description: string;
  /** Validates the input, and is what the model sees of it. It must describe an object. */
  inputSchema: Schema;
  /** Other names by which the tool can be called. */
  aliases?: readonly string[];
  /** It changes nothing. The default is false. */
  isReadOnly?: boolean | ((input: z.output<Schema>) => boolean);
  /** It may run at the same time as adjacent calls that are also safe. The default is false. */
  isConcurrencySafe?: boolean | ((input: z.output<Schema>) => boolean);
  /** Ask even if it is read-only. */
  requiresPermission?: boolean;
  /** @internal */
  isBarrier?: boolean;
} & Hooks<z.output<Schema>, Data, PreviewData> &
  Body<z.output<Schema>, Data>;

/** What `buildTool` returns. Run it through a runtime, which applies the rules and the sandbox. */
export interface Tool<Input = unknown, Data = unknown, PreviewData = unknown, Name extends string = string>
  extends Hooks<Input, Data, PreviewData> {
  readonly name: Name;
  readonly description: string;
  readonly inputSchema: z.ZodType<Input>;
  /** `inputSchema` as the model sees it. */
  readonly jsonSchema: InputJsonSchema;
  readonly aliases: readonly string[];
  readonly requiresPermission: boolean;
  /**
   * In Helve's loop, it runs only if the earlier calls of its reply succeeded, and the later ones only if it did.
   * @internal
   */
  readonly isBarrier?: boolean;
  /** True if no input can make it change anything. */
  readonly isAlwaysReadOnly: boolean;
  isReadOnly(input: Input): boolean;
  isConcurrencySafe(input: Input): boolean;
  call(input: Input, context: ToolContext): AsyncGenerator<Progress | string, ToolReturn<Data>>;
}

const TOOL_NAME = /^[A-Za-z][\w-]{0,63}$/;

/**
 * Checks a tool's definition and fills in its defaults.
 *
 * @example
 * export const timeTool = buildTool({
 *   name: 'Time',
 *   description: 'Gives the current time.',
 *   inputSchema: z.object({}),
 *   isReadOnly: true,
 *   execute: () => new Date().toISOString(),
 * });
 */
export function buildTool<
  Schema extends z.ZodType,
  Data = unknown,
  PreviewData = unknown,
  Name extends string = string,
>(definition: ToolDefinition<Schema, Data, PreviewData, Name>): Tool<z.output<Schema>, Data, PreviewData, Name> {
  type Input = z.output<Schema>;
  const { name, aliases = [], isReadOnly, isConcurrencySafe, call, execute, ...rest } = definition;
  for (const each of [name, ...aliases]) {
    if (typeof each === 'string' && TOOL_NAME.test(each)) continue;
    throw new TypeError(
      `${JSON.stringify(each)} is not a valid tool name. Use a letter, then up to 63 letters, digits, _ or -.`,
    );
  }
  if (typeof rest.description !== 'string' || !rest.description.trim()) {
    throw new TypeError(`${name} has no description. Tell the model what it does and when to use it.`);
  }
  const body = call ?? (execute && withoutProgress(execute));
  if (!body || (call && execute)) throw new TypeError(`${name} must have exactly one of call and execute.`);

  return {
    ...rest,
    name,
    aliases,
    inputSchema: rest.inputSchema as z.ZodType<Input>,
    jsonSchema: toJsonSchema(name, rest.inputSchema),
    requiresPermission: rest.requiresPermission ?? false,
    isAlwaysReadOnly: isReadOnly === true,
    isReadOnly: asPredicate(isReadOnly),
    isConcurrencySafe: asPredicate(isConcurrencySafe),
    call: body,
  };
}

function asPredicate<Input>(flag: boolean | ((input: Input) => boolean) = false): (input: Input) => boolean {
  return typeof flag === 'function' ? flag : () => flag;
}

function withoutProgress<Input, Result>(execute: (input: Input, context: ToolContext) => Awaitable<Result>) {
  // biome-ignore lint/correctness/useYield: a call that has no progress to report
  return async function* (input: Input, context: ToolContext): AsyncGenerator<never, Result> {
    return await execute(input, context);
  };
}
