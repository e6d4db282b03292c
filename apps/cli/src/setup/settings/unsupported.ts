/** Collects what a set-up asks for and Helve does not do, so that it is named in one notice. */
export class Unsupported {
  readonly #byFile = new Map<string, Set<string>>();

  add(file: string, feature: string): void {
    this.#byFile.set(file, (this.#byFile.get(file) ?? new Set<string>()).add(feature));
  }

  /** Undefined if everything is supported. */
  summary(): string | undefined {
    const lines = [...this.#byFile].map(([file, features]) => `${file}: ${[...features].join(', ')}`);
    return lines.length ? ['Helve does not support these, so they have no effect:', ...lines].join('\n  ') : undefined;
  }
}
