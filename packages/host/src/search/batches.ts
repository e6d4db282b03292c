/** Far below any system's limit on a command line. */
const MAX_BATCH_CHARACTERS = 30_000;

/** Splits items into groups that each fit on one command line. */
export function* batches<Item>(items: Iterable<Item>, lengthOf: (item: Item) => number): Generator<Item[]> {
  let batch: Item[] = [];
  let size = 0;
  for (const item of items) {
    if (batch.length && size + lengthOf(item) > MAX_BATCH_CHARACTERS) {
      yield batch;
      batch = [];
      size = 0;
    }
    batch.push(item);
    size += lengthOf(item);
  }
  if (batch.length) yield batch;
}
