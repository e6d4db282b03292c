const LIST_OF_NAMES = /^[\w ,|-]+$/;

/** An absent or empty matcher, or `*`, matches everything. Any other is a list of names or a regular expression. */
export function matches(matcher: string | undefined, name: string): boolean {
  if (!matcher?.trim() || matcher === '*') return true;
  if (!LIST_OF_NAMES.test(matcher)) return new RegExp(matcher).test(name);
  return matcher.split(/[,|]/).some((each) => each.trim() === name);
}

export function matcherProblem(matcher: string): string | undefined {
  try {
    matches(matcher, '');
  } catch {
    return 'expected names such as Edit|Write, or a regular expression';
  }
  // As a regular expression, a permission rule would silently match no tool.
  if (/^(Bash|Read|Edit|Write)\(/.test(matcher)) return 'a matcher names tools only; put a permission rule in "if"';
  return undefined;
}
