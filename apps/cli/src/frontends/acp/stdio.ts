import { dlopen } from 'bun:ffi';
import { ndJsonStream, type Stream } from '@agentclientprotocol/sdk';

const [STDOUT, STDERR] = [1, 2];

/**
 * Takes standard input and output for the protocol. From now on, descriptor 1 leads to standard error, which also
 * covers what replacing `console` would miss: a custom tool's `Bun.$`, or a process that inherits its output.
 */
export function reserveStdio(): Stream {
  const { symbols: libc } = dlopen(process.platform === 'darwin' ? 'libSystem.B.dylib' : 'libc.so.6', {
    dup: { args: ['int'], returns: 'int' },
    dup2: { args: ['int', 'int'], returns: 'int' },
  });
  const writer = Bun.file(libc.dup(STDOUT)).writer();
  libc.dup2(STDERR, STDOUT);
  const output = new WritableStream<Uint8Array>({
    async write(chunk) {
      await Promise.all([writer.write(chunk), writer.flush()]);
    },
  });
  return ndJsonStream(output, Bun.stdin.stream());
}
