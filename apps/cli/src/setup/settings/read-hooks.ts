import { findNodeAtLocation, getNodeValue, type Node } from 'jsonc-parser';
import { isCallEvent, isHookEvent } from '../../agent/hooks/types.ts';
import { type Entry, FIELDS } from './fields.ts';

const SHAPE = 'expected [{ "hooks": [{ "type": "command", "command": "…" }] }]';
const GROUP_FIELDS = ['matcher', 'hooks', 'description', 'id'];
const REQUIRED_TO_BE_VALID = ['command', 'args', 'if'];
/** A mistake in one of these costs only that field, so that a guard still runs. */
const OPTIONS = ['timeout', 'async', 'onFailure'] as const;

/** What the reader of a settings file can do with a node. */
export interface NodeHandler {
  entry(key: 'hooks', node: Node, name: string, value: unknown): Entry[];
  reject(node: Node, key: string, problem: string): [];
  stop(node: Node, key: string, problem: string): never;
  unsupported(feature: string): [];
}

/** One entry for each handler of an event, with the matcher of its group. */
export function readHooks(event: string, groups: Node, reader: NodeHandler): Entry[] {
  if (!isHookEvent(event)) return reader.unsupported(`${event} hooks`);
  const key = `hooks.${event}`;
  if (groups.type !== 'array') return reader.reject(groups, key, SHAPE);

  function readHandler(handler: Node, matcher: unknown): Entry[] {
    if (handler.type !== 'object') return reader.reject(handler, key, SHAPE);
    const { type = 'command', ...fields } = getNodeValue(handler);
    if (type !== 'command') return reader.unsupported(`${event} hook of type ${type}`);
    if (fields.if && !isCallEvent(event)) return reader.unsupported(`${event} hook with "if"`);
    nameUnknown(fields, [...REQUIRED_TO_BE_VALID, ...OPTIONS]);
    if (String(fields.command).includes('CLAUDE_ENV_FILE')) reader.unsupported('CLAUDE_ENV_FILE in a hook');
    for (const name of OPTIONS) {
      const [issue] = FIELDS.hooks.schema().shape[name].safeParse(fields[name]).error?.issues ?? [];
      if (!issue) continue;
      reader.reject(findNodeAtLocation(handler, [name]) ?? handler, `${key}: ${name}`, issue.message);
      delete fields[name];
    }
    const entries = reader.entry('hooks', handler, event, { ...fields, matcher });
    if (entries.length || fields.onFailure !== 'block') return entries;
    return reader.stop(handler, key, 'this hook must block when it fails, but it has a mistake and cannot run');
  }

  function nameUnknown(fields: object, known: readonly string[]): void {
    for (const name of Object.keys(fields)) if (!known.includes(name)) reader.unsupported(`"${name}" in a hook`);
  }

  return (groups.children ?? []).flatMap((group) => {
    const handlers = findNodeAtLocation(group, ['hooks']);
    if (handlers?.type !== 'array') return reader.reject(group, key, SHAPE);
    const fields = getNodeValue(group);
    nameUnknown(fields, GROUP_FIELDS);
    return (handlers.children ?? []).flatMap((handler) => readHandler(handler, fields.matcher ?? undefined));
  });
}
