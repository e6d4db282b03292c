/** `1 file`, `2 files`. */
export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? '' : 's'}`;

/** The first items, each through `show`, and a count of the rest. */
export function limitList(items: readonly string[], most: number, show: (item: string) => string = String): string[] {
  const shown = items.slice(0, most).map((item) => show(item));
  return items.length > most ? [...shown, `and ${items.length - most} more`] : shown;
}

/** As a JSON string, if it holds what a terminal would act on, or what would let one name pass for two. */
export function quoteIfUnprintable(text: string): string {
  if (!/[\p{Cc}\p{Cs}]/u.test(text)) return text;
  return JSON.stringify(text).replace(/\p{Cc}/gu, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}
