import { Terminal } from '@xterm/headless';

export const KEYS = {
  enter: '\r',
  escape: '\x1b',
  tab: '\t',
  shiftTab: '\x1b[Z',
  up: '\x1b[A',
  down: '\x1b[B',
  left: '\x1b[D',
  home: '\x1b[H',
  end: '\x1b[F',
  pageDown: '\x1b[6~',
  ctrl: (letter: string): string => String.fromCharCode(letter.charCodeAt(0) - 96),
  paste: (text: string): string => `\x1b[200~${text.replaceAll('\n', '\r')}\x1b[201~`,
};

const TIMEOUT_MS = 40_000;

interface PtyOptions {
  cwd: string;
  env: Record<string, string | undefined>;
  columns?: number;
  rows?: number;
}

/** A program in a pseudo-terminal, with an emulated screen of what it writes. */
export class Pty implements AsyncDisposable {
  readonly child: Bun.Subprocess;
  readonly emulator: Terminal;
  /** Every byte so far, escapes included. */
  written = '';
  readonly #onOutput = new Set<() => void>();

  constructor(argv: string[], { cwd, env, columns: cols = 80, rows = 24 }: PtyOptions) {
    const decoder = new TextDecoder();
    const data = (_: unknown, bytes: Uint8Array): void => {
      const text = decoder.decode(bytes, { stream: true });
      this.written += text;
      this.emulator.write(text, () => {
        for (const listener of this.#onOutput) listener();
      });
    };
    this.emulator = new Terminal({ cols, rows, scrollback: 20_000, allowProposedApi: true });
    this.child = Bun.spawn(argv, { cwd, env: { TERM: 'xterm-256color', ...env }, terminal: { cols, rows, data } });
  }

  screen(): string {
    return this.#linesFrom(this.emulator.buffer.active.baseY);
  }

  /** The scrollback and the screen. */
  all(): string {
    return this.#linesFrom(0);
  }

  type(...keys: string[]): void {
    this.child.terminal?.write(keys.join(''));
  }

  resize(columns: number, rows: number): void {
    this.emulator.resize(columns, rows);
    this.child.terminal?.resize(columns, rows);
  }

  /** Waits until a complete frame shows `expected`, and returns the screen. */
  waitFor(expected: string | RegExp): Promise<string> {
    const { promise, resolve, reject } = Promise.withResolvers<string>();
    const check = (): void => {
      const screen = this.screen();
      const isShown = typeof expected === 'string' ? screen.includes(expected) : expected.test(screen);
      if (isShown && !this.emulator.modes.synchronizedOutputMode) resolve(screen);
    };
    const fail = (): void => reject(new Error(`The screen never showed ${expected}. It shows:\n${this.screen()}`));
    const timer = setTimeout(fail, TIMEOUT_MS);
    this.#onOutput.add(check);
    check();
    return promise.finally(() => {
      clearTimeout(timer);
      this.#onOutput.delete(check);
    });
  }

  /** Waits until a question accepts keys. */
  waitForQuestion(): Promise<string> {
    return this.waitFor(/Enter to (choose|answer)/);
  }

  /** Waits until the screen shows `expected` and nothing is running. */
  async waitForIdle(expected: string | RegExp): Promise<string> {
    await this.waitFor(expected);
    return this.waitFor(/^(?!.*[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏] ).*% context/s);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.child.kill('SIGHUP');
    await this.child.exited;
    this.child.terminal?.close();
  }

  #linesFrom(first: number): string {
    const { active } = this.emulator.buffer;
    const lineAt = (_: unknown, at: number): string =>
      active
        .getLine(first + at)
        ?.translateToString()
        .trimEnd() ?? '';
    return Array.from({ length: active.length - first }, lineAt)
      .join('\n')
      .trimEnd();
  }
}
