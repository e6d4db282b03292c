import { count, type FileInfo, isToolError, messageOf, type ToolContext, ToolError } from '@helve/core';
import { MAX_PAGE_LENGTH, MAX_PDF_PAGES, PDF_SIGNATURE } from '../constants.ts';
import type { ReadInput } from '../types.ts';
import { type ReadResult, withNotes } from '../utils.ts';
import { type PageRange, parsePages } from '../validation.ts';

export async function isPdf({ realPath }: FileInfo, context: ToolContext): Promise<boolean> {
  const head = await context.files.readBytes(realPath, { length: PDF_SIGNATURE.length });
  return String.fromCharCode(...head) === PDF_SIGNATURE;
}

export async function readPdf(
  { path, realPath }: FileInfo,
  input: ReadInput,
  context: ToolContext,
): Promise<ReadResult> {
  const bytes = new Uint8Array(await context.files.readBytes(realPath));
  const { extractText, getDocumentProxy } = await import('unpdf');
  // At any other verbosity PDF.js warns on standard output, which may be carrying JSON.
  const pdf = await getDocumentProxy(bytes, { verbosity: 0 }).catch((error: unknown) => throwUnreadable(path, error));
  try {
    const totalPages = pdf.numPages;
    const wanted = pagesIn(parsePages(input.pages), totalPages);
    if (wanted.length === 0) throw new ToolError(`${path} has only ${count(totalPages, 'page')}.`);
    const sections: string[] = [];
    let length = 0;
    for (const page of wanted.slice(0, MAX_PDF_PAGES)) {
      context.signal.throwIfAborted();
      const text = (await extractText(pdf, { pages: [page] })).text.join('').trim();
      const section = `[Page ${page} of ${totalPages}]\n${text || '[No text. The page may be a scan or a drawing.]'}`;
      length += section.length;
      if (length > MAX_PAGE_LENGTH && sections.length > 0) break;
      sections.push(section);
    }
    const rest = wanted.slice(sections.length);
    return {
      content: withNotes(sections.join('\n\n'), [rest.length > 0 && `Continue with pages "${asRanges(rest)}".`]),
      data: { kind: 'pdf', path, pages: wanted.slice(0, sections.length), totalPages },
    };
  } catch (error) {
    if (isToolError(error) || context.signal.aborted) throw error;
    return throwUnreadable(path, error);
  } finally {
    await pdf.loadingTask.destroy();
  }
}

function throwUnreadable(path: string, error: unknown): never {
  const isLocked = error instanceof Error && error.name === 'PasswordException';
  const cause = isLocked ? 'it needs a password. Ask the user for an unlocked copy.' : messageOf(error);
  throw new ToolError(`${path} cannot be read as a PDF: ${cause}`, { cause: error });
}

function pagesIn(ranges: PageRange[], total: number): number[] {
  const pages = Array.from({ length: total }, (_, index) => index + 1);
  return pages.filter((page) => ranges.some(({ first, last }) => first <= page && page <= last));
}

function asRanges(pages: number[]): string {
  const starts = pages.filter((page, index) => pages[index - 1] !== page - 1);
  const ends = pages.filter((page, index) => pages[index + 1] !== page + 1);
  return starts.map((start, index) => (start === ends[index] ? start : `${start}-${ends[index]}`)).join(',');
}
