import { ToolError, type Validation } from '@helve/core';
import type { ReadInput } from './types.ts';

export interface PageRange {
  first: number;
  last: number;
}

/** Only `pages` is checked here. The other checks depend on the file type, which is known once the file is opened. */
export function validateInput({ pages }: ReadInput): Validation {
  parsePages(pages);
  return { ok: true };
}

/** Parses "3", "1-5,8" or "7-". An empty value means every page. */
export function parsePages(pages: string | undefined): PageRange[] {
  return (pages?.trim() || '1-').split(',').map((part) => {
    const [, from, dash, to] = /^\s*(\d+)\s*(?:([-–])\s*(\d*)\s*)?$/.exec(part) ?? [];
    const first = Number(from);
    const last = dash ? Number(to || Infinity) : first;
    if (first >= 1 && last >= first) return { first, last };
    throw new ToolError(`pages cannot be ${JSON.stringify(pages)}. Pages start at 1, as in "3", "1-5,8" or "7-".`);
  });
}
