import { type FileInfo, pluralize, type ToolContext, ToolError } from '@helve/core';
import { isPdf, openPdf } from '@helve/pdf';
import { MAX_PAGE_LENGTH, MAX_PDF_PAGES } from '../constants.ts';
import type { ReadInput } from '../types.ts';
import { type ReadResult, withNotes } from '../utils.ts';
import { type PageRange, parsePages } from '../validation.ts';

export async function isPdfFile({ realPath }: FileInfo, context: ToolContext): Promise<boolean> {
  return isPdf(await context.files.readBytes(realPath, { length: 16 }));
}

export async function readPdf(
  { path, realPath }: FileInfo,
  input: ReadInput,
  context: ToolContext,
): Promise<ReadResult> {
  const pdf = await openPdf(await context.files.readBytes(realPath), path);
  try {
    const { totalPages } = pdf;
    const wanted = pagesIn(parsePages(input.pages), totalPages);
    if (wanted.length === 0) throw new ToolError(`${path} has only ${pluralize(totalPages, 'page')}.`);
    const sections: string[] = [];
    let length = 0;
    for (const page of wanted.slice(0, MAX_PDF_PAGES)) {
      context.signal.throwIfAborted();
      const section = await pdf.pageText(page);
      length += section.length;
      if (length > MAX_PAGE_LENGTH && sections.length > 0) break;
      sections.push(section);
    }
    const rest = wanted.slice(sections.length);
    return {
      content: withNotes(sections.join('\n\n'), [rest.length > 0 && `Continue with pages "${asRanges(rest)}".`]),
      data: { kind: 'pdf', path, pages: wanted.slice(0, sections.length), totalPages },
    };
  } finally {
    await pdf.close();
  }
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
