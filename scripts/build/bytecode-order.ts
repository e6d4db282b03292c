// Bun can put the bytecode that a typical run uses together, so that fewer pages of the binary are read and kept in
// memory. It learns which functions those are from the runs here, against a scripted model on loopback.
import fs from 'node:fs';
import path from 'node:path';
import { createWorkspace, startModelServer, toolUse, type Workspace } from '@helve/testkit';

const TIMEOUT_MS = 30_000;
const BRACKETED_PASTE_ON = '\x1b[?2004h';
const ARGS = ['--model', 'sonnet', '--allowedTools', 'Bash,Edit'];

const typicalCalls = () => [
  toolUse('Read', { file_path: 'a.txt' }),
  toolUse('Edit', { file_path: 'a.txt', old_string: 'old', new_string: 'new' }),
  toolUse('Bash', { command: 'echo read' }),
  toolUse('Bash', { command: 'touch written' }),
];

/** Runs the binary with `-p` and in a terminal. Returns the order files that it wrote to `folder`, or throws. */
export async function recordBytecodeOrder(binary: string, folder: string): Promise<string[]> {
  using workspace = createWorkspace({ git: Bun.which('git') !== null, files: { 'a.txt': 'old\n' } });
  const calls = typicalCalls();
  const server = await startModelServer({
    respond: (exchange) => exchange.reply(calls.length > 0 ? calls.splice(0, 1) : 'Done.'),
  });
  try {
    const [headless, terminal] = [path.join(folder, 'headless.order'), path.join(folder, 'terminal.order')];
    await Bun.spawn([binary, '-p', 'Work.', ...ARGS], optionsFor(workspace, server.url, headless)).exited;
    await startTerminal(binary, optionsFor(workspace, server.url, terminal));
    if (![headless, terminal].every(fs.existsSync)) throw new Error('It ended without recording the order.');
    return [headless, terminal];
  } finally {
    server.close();
  }
}

type RunOptions = Bun.Spawn.SpawnOptions<'ignore', 'ignore', 'ignore'>;

const optionsFor = ({ dir, env }: Workspace, url: string, orderFile: string): RunOptions => ({
  cwd: dir,
  env: { ...env, ANTHROPIC_API_KEY: 'dummy', ANTHROPIC_BASE_URL: url, BUN_BYTECODE_ORDER_OUT: orderFile },
  stdout: 'ignore',
  stderr: 'ignore',
  timeout: TIMEOUT_MS,
  killSignal: 'SIGKILL',
});

/** Types a key once the terminal accepts input, and exits when the key is shown. */
async function startTerminal(binary: string, options: RunOptions): Promise<void> {
  const child = Bun.spawn([binary, ...ARGS], {
    ...options,
    terminal: {
      data(terminal, bytes) {
        if (Buffer.from(bytes).includes(BRACKETED_PASTE_ON)) terminal.write('ω');
        if (Buffer.from(bytes).includes('ω')) child.kill('SIGTERM');
      },
    },
  });
  await child.exited;
  child.terminal?.close();
}
