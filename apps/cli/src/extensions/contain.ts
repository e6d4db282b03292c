import { reserveStdout } from '@helve/mcp';
import { shutdownSignal } from '../shutdown.ts';

const STRAYS = ['uncaughtException', 'unhandledRejection'] as const;

/**
 * Runs the import of other people's modules. Meanwhile they cannot end the program, and what they print stays out of
 * JSON output and the MCP stream. `onStray` gets the errors that they leave unhandled.
 */
export async function contain<Result>(
  imports: () => Promise<Result>,
  onStray: (error: unknown) => void,
): Promise<Result> {
  const { exit } = process;
  const stdout = reserveStdout();
  process.exit = (code) => {
    if (shutdownSignal.aborted) return exit(code);
    throw new Error(`It called process.exit(${code ?? ''}).`);
  };
  for (const event of STRAYS) process.on(event, onStray);
  try {
    return await imports();
  } finally {
    // A rejection counts as unhandled only after a turn of the event loop.
    await new Promise((turned) => setImmediate(turned));
    for (const event of STRAYS) process.off(event, onStray);
    process.exit = exit;
    stdout.release();
  }
}
