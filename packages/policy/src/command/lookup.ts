/** Looks up a table's row. The name is untrusted, so inherited properties such as `constructor` are ignored. */
export const lookUpRow = <Row>(table: Readonly<Record<string, Row>>, name: string): Row | undefined =>
  Object.hasOwn(table, name) ? table[name] : undefined;

/** Whether a list that is separated by white space has this word. */
export const isOneOf = (word: string, list: string): boolean => word !== '' && list.split(/\s+/).includes(word);
