/** Returns the offsets of up to `limit` matches. With `overlapping`, "aa" occurs twice in "aaa". */
export function findAll(text: string, needle: string, options: { overlapping: boolean; limit: number }): number[] {
  const step = options.overlapping ? 1 : needle.length;
  const starts: number[] = [];
  for (let at = text.indexOf(needle); at >= 0 && starts.length < options.limit; at = text.indexOf(needle, at + step)) {
    starts.push(at);
  }
  return starts;
}

/** Returns the one-based line number of each offset. The offsets must be in ascending order. */
export function linesAt(text: string, offsets: readonly number[]): number[] {
  let line = 1;
  let end = text.indexOf('\n');
  return offsets.map((offset) => {
    for (; end >= 0 && end < offset; end = text.indexOf('\n', end + 1)) line++;
    return line;
  });
}
