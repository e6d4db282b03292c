import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { shared } from './support.ts';

const AUTHORS = ['user', 'one', 'two'];
const SLOTS = 9;

/** Each slot of the file belongs to one author, who sets, extends or empties it. The lines between slots never change. */
const edit = fc.record({ kind: fc.constant('edit'), slot: fc.nat(SLOTS - 1), size: fc.nat(2) });
const action = fc.oneof(
  { weight: 5, arbitrary: edit },
  { weight: 2, arbitrary: fc.record({ kind: fc.constant('commit'), author: fc.constantFrom('one', 'two') }) },
  { weight: 1, arbitrary: fc.record({ kind: fc.constantFrom('user stages', 'user commits') }) },
);

const authorOf = (slot) => AUTHORS[slot % AUTHORS.length];
const textOf = (slots) => slots.map((lines, slot) => `function f${slot}() {\n${lines}}\n\n`).join('');
const withSlotsOf = (author, from, into) => into.map((lines, slot) => (authorOf(slot) === author ? from[slot] : lines));

test("committing one author's changes never includes or removes another's line", async () => {
  let commits = 0;
  const property = fc.asyncProperty(fc.array(action, { minLength: 10, maxLength: 18 }), async (actions) => {
    const disk = Array.from({ length: SLOTS }, (_, slot) => `  first(${slot});\n`);
    let [head, index] = [[...disk], [...disk]];
    await using one = shared({ files: { 'a.txt': textOf(disk) } });
    await using two = one.conversation('two');
    const agents = { one, two };

    for (const [step, { kind, slot, size, author = authorOf(slot) }] of actions.entries()) {
      if (kind === 'edit') {
        disk[slot] = Array.from({ length: size }, (_, line) => `  ${author}(${step}, ${line});\n`).join('');
        const command = `printf %s '${textOf(disk)}' > a.txt`;
        await (agents[author]?.agent ?? one.sh)(command);
      } else if (kind === 'commit') {
        const expected = withSlotsOf(author, disk, head);
        const { isError, text } = await agents[author].run({ files: ['a.txt'], scope: 'mine' });
        expect(isError, text).toBe(textOf(expected) === textOf(head));
        [head, index] = [expected, withSlotsOf(author, disk, index)];
        commits += Number(!isError);
      } else if (kind === 'user stages') {
        index = withSlotsOf('user', disk, index);
        one.sh(
          `git update-index --cacheinfo 100644,$(printf %s '${textOf(index)}' | git hash-object -w --stdin),a.txt`,
        );
      } else {
        head = index;
        one.git('commit', '-q', '--allow-empty', '-m', 'By the user');
      }
      expect(one.versions()).toEqual({ head: textOf(head), index: textOf(index), disk: textOf(disk) });
    }
  });
  await fc.assert(property, { seed: 13, numRuns: Number(process.env.HELVE_PROPERTY_RUNS ?? 5), endOnFailure: true });
  expect(commits).toBeGreaterThan(4);
}, 600_000);
