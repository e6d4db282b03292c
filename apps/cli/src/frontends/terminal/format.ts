import { homedir } from 'node:os';
import { quoteIfUnprintable } from '@helve/core';
import { safeText, style } from '@helve/ui';
import { truncateRow } from '@helve/ui/internal';
import stringWidth from 'string-width';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
export const SPINNER_MS = 80;

export const spinner = (): string =>
  style.accent(SPINNER.charAt(Math.floor(performance.now() / SPINNER_MS) % SPINNER.length));

/** `7s`, `2m 5s`. */
export function duration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

/** `5m ago`, `3d ago`. */
export function age(time: number): string {
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / (24 * 60))}d ago`;
}

/** An unknown cost is never shown as $0. */
export function formatCost(amount: number | undefined): string {
  return amount === undefined ? 'cost unknown' : `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}

/** `── left ───────── right ──`, or undefined if the two do not fit. */
export function labelledRule(left: string, right: string, columns: number, paint = style.muted): string | undefined {
  const [start, end] = [`${paint('──')} ${left} `, right && ` ${right} ${paint('──')}`];
  const room = columns - stringWidth(start + end);
  return room > 0 ? start + paint('─'.repeat(room)) + end : undefined;
}

/** The columns that a text takes once it is made safe. */
export const widthOf = (text: string): number => stringWidth(safeText(text));

/** Any text as one safe row that fits in `columns`. */
export const singleRow = (text: string, columns: number, cut: 'start' | 'end' = 'end'): string =>
  truncateRow(safeText(text.replace(/\s+/g, ' ').trim()), columns, cut);

export const shownPath = (path: string): string => safeText(quoteIfUnprintable(path));

/** Joins the parts that are not empty. */
export const joinWithDots = (...parts: (string | false | undefined)[]): string =>
  parts.filter(Boolean).join(style.muted(' · '));

/** Makes a path relative to the workspace if it is inside it, and otherwise replaces the home folder with `~`. */
export function shorten(path: string, workspace?: string): string {
  if (workspace && `${path}/`.startsWith(`${workspace}/`)) return path.slice(workspace.length + 1) || '.';
  return `${path}/`.startsWith(`${homedir()}/`) ? `~${path.slice(homedir().length)}` : path;
}
