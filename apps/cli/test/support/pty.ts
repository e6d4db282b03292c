import { Terminal } from '@xterm/headless';

export const KEYS = {
  enter: '\r',
  escape: '\x1b',
  tab: '\t',
  shiftTab: '\x1b[Z',
  up: '\x1b[A',
  down: '\x1b[B',
  left: '\x1b[D',
  end: '\x1b[F',
  pageDown: '\x1b[6~',
  ctrl: (letter: string): string => String.fromCharCode(letter.charCodeAt(0) - 96),
  paste: (text: string): string => `\x1b[200~${text.replaceAll('\n', '\r')}\x1b[201~`,
};

const PATIENCE_MS = 40_000;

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

  constructor(argv: string[], { cwd, env, columns: cols = 80, rows = 24 }: PtyOptions) {
    const decoder = new TextDecoder();
    const data = (_: unknown, bytes: Uint8Array): void => {
      const text = decoder.decode(bytes, { stream: true });
      this.written += text;
      this.emulator.write(text);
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

  /** Waits until a whole frame shows this, and gives the screen. */
  async see(expected: string | RegExp): Promise<string> {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await Bun.sleep(10)) {
      const screen = this.screen();
      const isThere = typeof expected === 'string' ? screen.includes(expected) : expected.test(screen);
      if (isThere && !this.emulator.modes.synchronizedOutputMode) return screen;
    }
    throw new Error(`The screen never showed ${expected}. It shows:\n${this.screen()}`);
  }

  /** Waits until a question takes keys. */
  asked(): Promise<string> {
    return this.see(/Enter to (choose|answer)/);
  }

  /** Waits until the screen shows this and the work has ended. */
  async settled(expected: string | RegExp): Promise<string> {
    await this.see(expected);
    return this.see(/^(?!.*Esc to interrupt).*% context/s);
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
