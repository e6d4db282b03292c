import type { Tool } from '@helve/core';

/** Tools by name and alias, in the order they were added. */
export class Registry {
  readonly #tools: Tool[] = [];
  readonly #byName = new Map<string, Tool>();

  get tools(): readonly Tool[] {
    return this.#tools;
  }

  add(tool: Tool): void {
    const names = [tool.name, ...tool.aliases];
    const taken = names.find((name) => this.#byName.has(name));
    if (taken) throw new TypeError(`There is already a tool called ${taken}. Give one of them another name.`);
    for (const name of names) this.#byName.set(name, tool);
    this.#tools.push(tool);
  }

  remove(name: string): void {
    const tool = this.#byName.get(name);
    if (!tool) return;
    for (const each of [tool.name, ...tool.aliases]) this.#byName.delete(each);
    this.#tools.splice(this.#tools.indexOf(tool), 1);
  }

  find(name: string): Tool | undefined {
    return this.#byName.get(name);
  }
}
