/** Something a call would do to the machine. A path is relative to the working folder. */
export type Effect =
  | { kind: 'read'; path: string }
  | { kind: 'search'; path: string }
  | { kind: 'write'; path: string }
  | { kind: 'exec'; argv: readonly string[]; unsandboxed?: boolean }
  | { kind: 'shell'; command: string; unsandboxed?: boolean }
  | { kind: 'network'; url: string }
  | { kind: 'grant'; name: string; reason: string };

export interface Placement {
  /** Run outside the sandbox. This needs an approval that no ordinary allow rule gives. */
  unsandboxed?: boolean;
}

/**
 * Builds the effects that a tool declares.
 *
 * @example
 * effects: ({ file_path }) => [effect.read(file_path), effect.write(file_path)]
 */
export const effect = {
  /** Reads one file, or lists one folder. */
  read: (path: string): Effect => ({ kind: 'read', path }),
  /** Searches a folder recursively. Secret and denied files are skipped without a question. */
  search: (path: string): Effect => ({ kind: 'search', path }),
  write: (path: string): Effect => ({ kind: 'write', path }),
  /** Runs a program that the tool chose. The tool's approval covers it; `Bash(...)` deny rules still apply. */
  exec: (argv: readonly string[], placement?: Placement): Effect => ({ kind: 'exec', argv, ...placement }),
  /** Runs shell text, which is parsed and judged by the `Bash(...)` rules. */
  shell: (command: string, placement?: Placement): Effect => ({ kind: 'shell', command, ...placement }),
  /** Downloads from the URL's host with `context.fetch`. It is judged by the `WebFetch(domain:...)` rules. */
  network: (url: string): Effect => ({ kind: 'network', url }),
  /** Needs a rule of its own: `grant('noVerify', …)` in GitCommit needs `GitCommit(noVerify)`. */
  grant: (name: string, reason: string): Effect => ({ kind: 'grant', name, reason }),
};
