import { getNodeValue, type Node } from 'jsonc-parser';
import { UserError } from '../../agent/errors.ts';
import { type JsonDocument, parseDocument, readDocument } from './document.ts';
import { type Entry, FIELDS, isKey, type Key, SETTINGS_VERSION } from './fields.ts';
import { OBJECT_FORM } from './network.ts';
import { type NodeHandler, readHooks } from './read-hooks.ts';
import type { Unsupported } from './unsupported.ts';

const SECTIONS = new Set(Object.keys(FIELDS).flatMap((key) => (key.includes('.') ? key.split('.', 1) : [])));

/** These variables configure Claude Code itself, whereas `env` reaches only commands and hooks. */
const AGENT_VARIABLE = /^(ANTHROPIC|CLAUDE_CODE)_/;

export interface Reporter {
  onProblem(text: string): void;
  unsupported: Unsupported;
}

export interface ReadOptions extends Reporter {
  /** For another program's file: the top-level keys that Helve reads. Any other key is unsupported, not a mistake. */
  only?: readonly string[];
}

/**
 * A file's entries. A bad entry is reported and left out, unless that could loosen something:
 * a bad restriction is an error.
 */
export function readEntries(file: string, options: ReadOptions): Entry[] {
  return entriesOf(file, readDocument(file, options.onProblem), options);
}

/** As `readEntries`, for JSON that is the value of a flag. */
export function parseEntries(flag: string, json: string, options: ReadOptions): Entry[] {
  return entriesOf(flag, parseDocument(flag, Buffer.from(json)), options);
}

function entriesOf(file: string, document: JsonDocument | undefined, options: ReadOptions): Entry[] {
  return document?.root ? new EntryReader(file, document, options).section(document.root, '') : [];
}

class EntryReader implements NodeHandler {
  readonly #file: string;
  readonly #document: JsonDocument;
  readonly #options: ReadOptions;

  constructor(file: string, document: JsonDocument, options: ReadOptions) {
    this.#file = file;
    this.#document = document;
    this.#options = options;
  }

  section(node: Node, prefix: string): Entry[] {
    const { only } = this.#options;
    return membersOf(node).flatMap(([name, child]) => {
      const key = prefix + name;
      if (key === '$schema') return [];
      if (only && !(prefix ? isKey(key) : only.includes(name))) return this.unsupported(key);
      if (key === 'version') return this.#checkVersion(child);
      if (key === 'sandbox.network' && child.type === 'object') return this.#networkObject(child);
      if (isKey(key)) return this.#field(key, child);
      if (!SECTIONS.has(key)) return this.reject(child, key, `there is no such setting (known: ${namesUnder(prefix)})`);
      return child.type === 'object' ? this.section(child, `${key}.`) : this.stop(child, key, 'expected an object');
    });
  }

  /** An object that only denies hosts needs no trust, so it must not replace a `false` from another file. */
  #networkObject(node: Node): Entry[] {
    const hosts = this.section(node, 'sandbox.network.');
    const onlyDenies = hosts.length > 0 && hosts.every(({ key }) => key === 'sandbox.network.deniedDomains');
    return onlyDenies ? hosts : [{ ...OBJECT_FORM, source: this.#file }, ...hosts];
  }

  #field(key: Key, node: Node): Entry[] {
    const { kind } = FIELDS[key];
    if (kind === 'value' || key === 'permissions.disableBypassPermissionsMode') return this.entry(key, node);
    if (kind === 'map' || key === 'hooks') {
      if (node.type !== 'object') return this.reject(node, key, 'expected an object');
      return membersOf(node).flatMap(([name, child]) => this.#member(key, name, child));
    }
    if (node.type !== 'array') return this.reject(node, key, 'expected a list, in [ ]');
    return (node.children ?? []).flatMap((child) => this.entry(key, child));
  }

  #member(key: Key, name: string, node: Node): Entry[] {
    if (key === 'hooks') return readHooks(name, node, this);
    if (key === 'env') {
      // The rules are checked against the real home folder, so `~` must lead there in a command too.
      if (!/^[A-Za-z_]\w*$/.test(name) || name === 'HOME') return this.reject(node, key, `${name} cannot be set`);
      if (AGENT_VARIABLE.test(name)) this.unsupported(`env.${name} as a setting of the agent`);
    }
    return this.entry(key, node, name);
  }

  unsupported(feature: string): [] {
    this.#options.unsupported.add(this.#file, feature);
    return [];
  }

  entry(key: Key, node: Node, name?: string, value: unknown = getNodeValue(node)): Entry[] {
    if (this.#document.mayBeMisread(node)) {
      return this.reject(node, key, 'the value is not valid UTF-8, so it could be misread; save the file as UTF-8');
    }
    const parsed = FIELDS[key].schema().safeParse(value);
    if (parsed.success) return [{ key, name, value: parsed.data, source: this.#file }];
    const problems = parsed.error.issues.map(({ path, message }) => [...path, message.replace(/\.$/, '')].join(': '));
    return this.reject(node, key, problems.join('; '));
  }

  #checkVersion(node: Node): [] {
    if (node.value === SETTINGS_VERSION) return [];
    return this.stop(node, 'version', `this Helve reads version ${SETTINGS_VERSION}, so it may need an upgrade`);
  }

  reject(node: Node, key: string, problem: string): [] {
    if (isKey(key) && FIELDS[key].kind === 'restriction') this.stop(node, key, problem);
    this.#options.onProblem(`${this.#document.locationOf(node.offset)}: ${key}: ${problem}. This entry is ignored.`);
    return [];
  }

  stop(node: Node, key: string, problem: string): never {
    const location = this.#document.locationOf(node.offset);
    throw new UserError(`${location}: ${key}: ${problem}. Ignoring it could allow too much, so fix it first.`);
  }
}

/** Every member, repeated names too: a second "deny" adds to the first instead of hiding it. */
function membersOf(object: Node): [string, Node][] {
  return (object.children ?? []).flatMap(({ children: [name, value] = [] }) =>
    name && value ? [[name.value, value]] : [],
  );
}

function namesUnder(prefix: string): string {
  const keys = Object.keys(FIELDS).filter((key) => key.startsWith(prefix));
  return [...new Set(keys.map((key) => key.slice(prefix.length).split('.')[0]))].join(', ');
}
