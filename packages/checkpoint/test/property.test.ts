import { expect, test } from 'bun:test';
import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { createFixture } from './support.ts';

// Few names, so that operations often affect the same files.
const name = fc
  .array(fc.constantFrom('a', 'a.b', 'é x'), { minLength: 1, maxLength: 3 })
  .map((parts) => parts.join('/'));
const content = fc.oneof(fc.constantFrom('', 'one\r\n', 'two\r\n'), fc.uint8Array({ maxLength: 20 }));
const mode = fc.constantFrom(0o700, 0o755, 0o775);

const clear = (file) => fs.rmSync(file, { recursive: true, force: true });
const ACTIONS = {
  write: ({ file, content }) => fs.writeFileSync(file, content),
  append: ({ file, content }) => fs.appendFileSync(file, content),
  remove: ({ file }) => clear(file),
  folder: ({ file }) => fs.mkdirSync(file),
  move: ({ file, other }) => fs.renameSync(other, file),
  chmod: ({ file, mode }) => fs.chmodSync(file, mode),
  link: ({ file, other }) => fs.symlinkSync(other, file),
};
const kind = fc.constantFrom(...Object.keys(ACTIONS));
const operation = fc.record({ kind, name, other: name, content, mode, replaces: fc.boolean() });
const command = fc.array(operation, { minLength: 1, maxLength: 5 });
const call = fc.oneof(fc.record({ command }), fc.record({ edit: name, content }));
const turn = fc.record({ calls: fc.array(call, { minLength: 1, maxLength: 4 }), restarts: fc.boolean() });

/** As in a shell script without `set -e`, an operation that the tree does not allow just fails. */
function perform(s, operations) {
  for (const each of operations) {
    const file = s.path(each.name);
    try {
      if (each.replaces) clear(file);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      ACTIONS[each.kind]({ ...each, file, other: s.path(each.other) });
    } catch {}
  }
}

/** File tools are given real paths, and write only where a file is or can be. */
function isEditable(s, name) {
  const parts = name.split('/');
  for (let depth = 1; depth <= parts.length; depth++) {
    const stats = fs.lstatSync(s.path(parts.slice(0, depth).join('/')), { throwIfNoEntry: false });
    if (!stats) break;
    if (depth === parts.length ? !stats.isFile() : !stats.isDirectory()) return false;
  }
  return true;
}

test('after random edits and commands, undo restores each earlier tree and redo each later one', async () => {
  const property = fc.asyncProperty(command, fc.array(turn, { minLength: 1, maxLength: 4 }), async (setup, turns) => {
    await using s = createFixture();
    perform(s, setup);
    const trees = [s.snapshot()];
    let agent = s.newAgent();
    for (const { calls, restarts } of turns) {
      if (restarts) {
        await agent.checkpoints.close();
        agent = s.newAgent();
      }
      agent.turn();
      for (const call of calls) {
        if (call.command) await agent.command(() => perform(s, call.command));
        else if (isEditable(s, call.edit)) await agent.edit(call.edit, call.content);
      }
      if (!Bun.deepEquals(s.snapshot(), trees.at(-1))) trees.push(s.snapshot());
    }

    for (const [step, expected] of [
      [s.undo, trees.toReversed()],
      [s.redo, trees],
    ]) {
      for (const tree of expected.slice(1)) {
        expect(await step()).toMatchObject({ ok: true });
        expect(s.snapshot()).toEqual(tree);
      }
      expect((await step()).ok).toBe(false);
    }
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 5), numRuns: Number(process.env.RUNS ?? 150) });
}, 300_000);
