import type { Entry, Key, ValueOf } from './fields.ts';

/** The settings in force: valid entries, from the lowest precedence to the highest. */
export class Settings {
  readonly entries: readonly Entry[];
  readonly #fromProject: readonly Entry[];

  constructor(entries: readonly Entry[], fromProject: readonly Entry[] = []) {
    this.entries = entries;
    this.#fromProject = fromProject;
  }

  isFromProject(entry: Entry): boolean {
    return this.#fromProject.includes(entry);
  }

  value<K extends Key>(key: K): ValueOf<K> | undefined {
    return this.list(key).at(-1);
  }

  list<K extends Key>(key: K): ValueOf<K>[] {
    return this.under(key).map(({ value }) => value as ValueOf<K>);
  }

  map<K extends Key>(key: K): Map<string, ValueOf<K>> {
    return new Map(this.under(key).map(({ name = '', value }) => [name, value as ValueOf<K>]));
  }

  under(key: Entry['key']): Entry[] {
    return this.entries.filter((entry) => entry.key === key);
  }
}
