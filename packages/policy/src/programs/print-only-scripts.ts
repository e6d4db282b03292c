// Checks whether a sed, awk or jq script only prints. When in doubt, each check returns false.

const MAX_SCRIPT_LENGTH = 4000;

/**
 * Matches text up to the delimiter captured in the named group. In a regular expression, the delimiter may appear
 * inside brackets.
 */
const regexUpTo = (group: string): string =>
  String.raw`(?:\\.|\[(?:\^|(?!\^))(?:\]|(?!\]))(?:\[:\w+:\]|(?!\[[:.=])[^\]\n])*\]|(?!\k<${group}>)[^\\[\n])*\k<${group}>`;
const textUpTo = (group: string): string => String.raw`(?:\\.|(?!\k<${group}>)[^\\\n])*\k<${group}>`;
const address = (group: string): string => String.raw`(?:[+~]?\d+(?:~\d+)?|\$|(?<${group}>/)${regexUpTo(group)}I?)`;

/** Matches one sed command, except those that write (`w`), read (`r`), execute (`e`) or take free text. */
const SED_COMMAND = String.raw`[\s;]*(?:${address('from')}(?: *, *${address('to')})? *)?(?:! *)?(?:\{|(?:[pPdDnNgGhHxlz=}]|[qQ]\d*|[:btT] ?\w*|s(?<s>[/|#,@:!%~_])${regexUpTo('s')}${textUpTo('s')}[gpiImM\d]*|y(?<y>/)${textUpTo('y')}${textUpTo('y')})(?= *(?:[;}\n]|$)))[\s;]*`;

export function sedOnlyPrints(script: string): boolean {
  return script.length < MAX_SCRIPT_LENGTH && script.replace(new RegExp(SED_COMMAND, 'gy'), '') === '';
}

export function awkOnlyPrints(program: string): boolean {
  if (program.length > MAX_SCRIPT_LENGTH || /system|getline|ARG[VC]|SYMTAB|@\s*[A-Za-z_]|\\\n/.test(program))
    return false;
  // Only a print statement can redirect. After a slash or a newline, the end of the statement is unclear, so any later
  // `>` or `|` is treated as a redirection.
  return [...program.matchAll(/print/g)].every(({ index }) => {
    const rest = program.slice(index).replace(/^(?:"(?:\\.|[^"\\\n])*"|[^"/#;}>|\n])*/, '');
    return /^[;}]/.test(rest) || !/[>|]/.test(rest);
  });
}

export const jqOnlyPrints = (filter: string): boolean => !/(?<![.\w])(import|include)\s*["#]/.test(filter);
