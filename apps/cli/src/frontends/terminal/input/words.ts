const WORD = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^ \t\n])+/g;
const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/g;

/** Splits at spaces and removes quotes and backslashes, as a shell does. Nothing is expanded. */
export const splitWords = (text: string): string[] =>
  (text.match(WORD) ?? []).map((word) =>
    word.replace(QUOTED, (_, single, double, escaped) => single ?? escaped ?? double.replace(/\\([$`"\\])/g, '$1')),
  );
