/** Where `needle` starts, up to `limit` times. With `overlapping`, "aa" is in "aaa" twice. */
export function findAll(text: string, needle: string, options: { overlapping: boolean; limit: number }): number[] {
  const step = options.overlapping ? 1 : needle.length;
  const starts: number[] = [];
  for (let at = text.indexOf(needle); at >= 0 && starts.length < options.limit; at = text.indexOf(needle, at + step)) {
    starts.push(at);
  }
  return starts;
}

/** The line, from 1, of each of these ascending offsets. */
export function linesAt(text: string, offsets: readonly number[]): number[] {
  let line = 1;
  let end = text.indexOf('\n');
  return offsets.map((offset) => {
    for (; end >= 0 && end < offset; end = text.indexOf('\n', end + 1)) line++;
    return line;
  });
}
