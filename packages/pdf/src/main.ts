import { messageOf, ToolError } from '@helve/core';

const SIGNATURE = '%PDF-';

/** An open PDF. Close it to free its memory. */
export interface Pdf {
  readonly totalPages: number;
  /** A page's text for a model, under a line with its number. Pages start at 1. */
  pageText(number: number): Promise<string>;
  close(): Promise<void>;
}

/** Whether content is a PDF. `head` must hold at least its first five bytes. */
export const isPdf = (head: Uint8Array): boolean =>
  String.fromCharCode(...head.subarray(0, SIGNATURE.length)) === SIGNATURE;

/** Loads the PDF library on first use. A damaged or locked PDF gives a ToolError, in which it is called `name`. */
export async function openPdf(bytes: Uint8Array, name: string): Promise<Pdf> {
  if (!('Iterator' in globalThis)) await import('./polyfills.ts');
  const { extractText, getDocumentProxy } = await import('unpdf');
  const throwUnreadable = (error: unknown): never => {
    const isLocked = error instanceof Error && error.name === 'PasswordException';
    // The library's message can quote the file.
    const message = messageOf(error).replace(/\p{Cc}+/gu, ' ');
    const cause = isLocked ? 'it needs a password. Ask the user for an unlocked copy.' : message;
    throw new ToolError(`${name} cannot be read as a PDF: ${cause}`, { cause: error });
  };
  // PDF.js takes over the array that it is given. At any other verbosity it warns on standard output.
  const document = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch(throwUnreadable);
  const totalPages = document.numPages;
  return {
    totalPages,
    async pageText(number) {
      const text = (await extractText(document, { pages: [number] }).catch(throwUnreadable)).text.join('').trim();
      return `[Page ${number} of ${totalPages}]\n${text || '[No text. The page may be a scan or a drawing.]'}`;
    },
    close: () => document.loadingTask.destroy(),
  };
}
