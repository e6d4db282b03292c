import { dlopen } from 'bun:ffi';

const [STDOUT, STDERR] = [1, 2];

/**
 * Takes standard output for a protocol. From now on, descriptor 1 leads to standard error, which also covers what
 * replacing `console` would miss: a custom tool's `Bun.$`, or a process that inherits its output.
 */
export function takeProtocolOutput(): WritableStream<Uint8Array> {
  const { symbols: libc } = dlopen(process.platform === 'darwin' ? 'libSystem.B.dylib' : 'libc.so.6', {
    dup: { args: ['int'], returns: 'int' },
    dup2: { args: ['int', 'int'], returns: 'int' },
  });
  const writer = Bun.file(libc.dup(STDOUT)).writer();
  libc.dup2(STDERR, STDOUT);
  return new WritableStream({
    async write(chunk) {
      await Promise.all([writer.write(chunk), writer.flush()]);
    },
  });
}
