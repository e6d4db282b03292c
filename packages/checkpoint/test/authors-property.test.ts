import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { createFixture } from './support.ts';

const BASE = Array.from({ length: 12 }, (_, index) => `base ${index}\n`);
const step = fc.record({
  author: fc.constantFrom('user', 'one', 'two'),
  at: fc.nat(40),
  removes: fc.nat(2),
  adds: fc.nat(2),
  byCommand: fc.boolean(),
});
const linesOf = (text) => text.split(/(?<=\n)/).filter(Boolean);

/** Every line's text is unique, and starts with its author. Returns who removed each line. */
async function play(s, steps) {
  const agents = { one: s.newAgent(), two: s.newAgent() };
  for (const [name, agent] of Object.entries(agents)) agent.turn(name, name);
  const removedBy = new Map();
  for (const [number, { author, at, removes, adds, byCommand }] of steps.entries()) {
    const lines = linesOf(s.read('a'));
    const added = Array.from({ length: adds }, (_, index) => `${author} ${number}.${index}\n`);
    for (const line of lines.splice(at % (lines.length + 1), removes, ...added)) removedBy.set(line, author);
    const write = () => s.write('a', lines.join(''));
    if (author === 'user') write();
    else await (byCommand ? agents[author].command(write) : agents[author].edit('a', lines.join('')));
  }
  return { agents, removedBy };
}

test("committing or undoing one author's changes never includes or removes another's line", async () => {
  const outcomes = { separated: 0, undone: 0 };
  const numRuns = 100;
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 7 }), async (steps) => {
      await using s = createFixture({ files: { a: BASE.join('') } });
      const { agents, removedBy } = await play(s, steps);
      const disk = linesOf(s.read('a'));
      const isOwn = (line) => line.startsWith('one');

      const own = await agents.one.checkpoints.record().ownContent(s.path('a'), Buffer.from(BASE.join('')));
      if (own.kind === 'separated') {
        outcomes.separated++;
        const lines = linesOf(Buffer.from(own.content).toString());
        expect(lines.filter((line) => !BASE.includes(line))).toEqual(disk.filter(isOwn));
        expect(lines.filter((line) => !isOwn(line))).toEqual(BASE.filter((line) => removedBy.get(line) !== 'one'));
      }

      const { ok, paths } = await s.undo({ author: { conversation: 'one' } });
      const after = linesOf(s.read('a'));
      if (!ok) return void expect(after).toEqual(disk);
      outcomes.undone++;
      expect(after.filter((line) => disk.includes(line))).toEqual(disk.filter((line) => !isOwn(line)));
      const restored = [...removedBy].flatMap(([line, author]) => (author === 'one' && !isOwn(line) ? line : []));
      expect(after.filter((line) => !disk.includes(line)).sort()).toEqual(restored.sort());
      if (paths.length > 0) await s.redo();
      expect(linesOf(s.read('a'))).toEqual(disk);
    }),
    { seed: 13, numRuns },
  );
  // Refusing everything would satisfy the property too.
  expect(outcomes.separated).toBeGreaterThan(numRuns / 2);
  expect(outcomes.undone).toBeGreaterThan(numRuns / 3);
});
