// Whether a sed, awk or jq program only prints. Each test errs towards "no".

const LONGEST = 4000;

/** Text up to the delimiter that the named group holds. In a regular expression, a bracket may hold the delimiter. */
const regexUpTo = (group: string): string =>
  String.raw`(?:\\.|\[(?:\^|(?!\^))(?:\]|(?!\]))(?:\[:\w+:\]|(?!\[[:.=])[^\]\n])*\]|(?!\k<${group}>)[^\\[\n])*\k<${group}>`;
const textUpTo = (group: string): string => String.raw`(?:\\.|(?!\k<${group}>)[^\\\n])*\k<${group}>`;
const address = (group: string): string => String.raw`(?:[+~]?\d+(?:~\d+)?|\$|(?<${group}>/)${regexUpTo(group)}I?)`;

/** One command, but for those that write (`w`), read (`r`) or run (`e`), and those that take free text. */
const SED_COMMAND = String.raw`[\s;]*(?:${address('from')}(?: *, *${address('to')})? *)?(?:! *)?(?:\{|(?:[pPdDnNgGhHxlz=}]|[qQ]\d*|[:btT] ?\w*|s(?<s>[/|#,@:!%~_])${regexUpTo('s')}${textUpTo('s')}[gpiImM\d]*|y(?<y>/)${textUpTo('y')}${textUpTo('y')})(?= *(?:[;}\n]|$)))[\s;]*`;

export function sedOnlyPrints(script: string): boolean {
  return script.length < LONGEST && script.replace(new RegExp(SED_COMMAND, 'gy'), '') === '';
}

export function awkOnlyPrints(program: string): boolean {
  if (program.length > LONGEST || /system|getline|ARG[VC]|SYMTAB|@\s*[A-Za-z_]|\\\n/.test(program)) return false;
  // Only a print statement can redirect. Past a slash or a line's end it is unclear where the statement stops.
  return [...program.matchAll(/print/g)].every(({ index }) => {
    const rest = program.slice(index).replace(/^(?:"(?:\\.|[^"\\\n])*"|[^"/#;}>|\n])*/, '');
    return /^[;}]/.test(rest) || !/[>|]/.test(rest);
  });
}

export const jqOnlyPrints = (filter: string): boolean => !/(?<![.\w])(import|include)\s*["#]/.test(filter);
