import { Console } from 'node:console';
import { Writable } from 'node:stream';

/** The original `write`, kept so that calls to `reserveStdout` can be nested. */
let realWrite: typeof process.stdout.write | undefined;

/**
 * Sends whatever the program prints to standard error, until `release`. Only `stream` still reaches standard output.
 * Bun's console does not write through `process.stdout`, so both are replaced.
 */
export function reserveStdout(): { stream: Writable; release(): void } {
  const { stdout, stderr } = process;
  const { write } = stdout;
  const methods = { ...console };
  // The same failure reaches `stream` through `done`.
  if (!realWrite) stdout.on('error', () => {});
  realWrite ??= write;
  const stream = new Writable({ write: (chunk, encoding, done) => realWrite?.call(stdout, chunk, encoding, done) });
  stdout.write = stderr.write.bind(stderr);
  Object.assign(console, new Console(stderr), 'write' in console && { write: stdout.write });
  return {
    stream,
    release() {
      stdout.write = write;
      Object.assign(console, methods);
    },
  };
}
