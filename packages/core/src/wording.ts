/** `1 file`, `2048 files`: the number in plain digits, and a noun whose plural ends in `s`. */
export const pluralize = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? '' : 's'}`;

/** The first `most` items, formatted by `show`, followed by a count of the rest. */
export function limitList(items: readonly string[], most: number, show: (item: string) => string = String): string[] {
  const shown = items.slice(0, most).map((item) => show(item));
  return items.length > most ? [...shown, `and ${items.length - most} more`] : shown;
}

/** Quotes the text as JSON if it has control characters, which a terminal would act on or which could look like two names. */
export function quoteIfUnprintable(text: string): string {
  if (!/[\p{Cc}\p{Cs}]/u.test(text)) return text;
  return JSON.stringify(text).replace(/\p{Cc}/gu, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}
