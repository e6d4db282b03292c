import { execFile } from 'node:child_process';
import { findTrustedProgram, type ProgramSearch } from '@helve/system';

const TIMEOUT_MS = 5000;
const MAX_OUTPUT_BYTES = 128 * 2 ** 20;
const PNG_SIGNATURE = Buffer.from('\x89PNG', 'latin1');

interface Reader {
  program: string;
  args: string[];
  /** How the user gets the program. */
  source: string;
  decode?(output: Buffer): Buffer;
}

const READERS = {
  macOS: {
    program: 'osascript',
    args: ['-e', 'the clipboard as «class PNGf»'],
    source: 'macOS',
    decode: (output) => Buffer.from(/PNGf(\w*)/.exec(output.toString())?.[1] ?? '', 'hex'),
  },
  wayland: { program: 'wl-paste', args: ['--type', 'image/png'], source: 'the wl-clipboard package' },
  x11: { program: 'xclip', args: ['-selection', 'clipboard', '-t', 'image/png', '-o'], source: 'the xclip package' },
} satisfies Record<string, Reader>;

function readerFor(env: ProgramSearch['env']): Reader {
  if (process.platform === 'darwin') return READERS.macOS;
  if (env.WAYLAND_DISPLAY) return READERS.wayland;
  if (env.DISPLAY) return READERS.x11;
  throw new Error('There is no clipboard here, because there is no display. Save the image, and mention it with @.');
}

/** Returns the clipboard's image as a PNG. Throws if there is none. */
export async function readClipboardImage(search: ProgramSearch): Promise<Uint8Array> {
  const { program, args, source, decode } = readerFor(search.env);
  const path = findTrustedProgram(program, search);
  if (!path) throw new Error(`Pasting an image needs ${program}, which comes with ${source}.`);
  const options = { env: search.env, cwd: '/', timeout: TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES };
  const { promise, resolve, reject } = Promise.withResolvers<Uint8Array>();
  execFile(path, args, { ...options, encoding: 'buffer' }, (error, output, errors) => {
    const bytes = decode?.(output) ?? output;
    // xclip gives the clipboard's text when another xclip holds it, whatever type is asked for.
    if (!error && bytes.subarray(0, PNG_SIGNATURE.length).equals(PNG_SIGNATURE)) return resolve(bytes);
    const cause = error?.killed ? `${program} did not finish` : errors.toString().trim();
    reject(
      new Error(
        `No image was found in the clipboard${cause && ` (${cause})`}. Use your terminal’s paste key for text.`,
      ),
    );
  });
  return promise;
}
