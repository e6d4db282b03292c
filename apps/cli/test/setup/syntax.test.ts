import { expect, test } from 'bun:test';
import { splitRules } from '@helve/policy';
import * as fc from 'fast-check';
import { splitGlobs } from '../../src/agent/instructions/syntax.ts';
import { splitFrontMatter } from '../../src/agent/markdown-files/front-matter.ts';
import { Placeholders, partsOf } from '../../src/agent/skills/template.ts';

const fieldsOf = (source) => splitFrontMatter(`---\n${source}\nlast: 1\n---\nBody`).fields;

test.each([
  ['a: Use when: x', 'Use when: x'],
  ['a: [one] [two]', '[one] [two]'],
  ['a: [one]', '[one]'],
  ['a: "Quoted: \\"x\\"" # why', 'Quoted: "x"'],
  ['a: >\n  One\n  two', 'One two'],
  ['A: 1.10', '1.10'],
  ['a:', undefined],
])('the field %j is the text %j', (source, text) => {
  expect([fieldsOf(source).text('a'), fieldsOf(source).text('last')]).toEqual([text, '1']);
});

test.each([
  ['a: Read, Bash(git add:*) Edit', splitRules, ['Read', 'Bash(git add:*)', 'Edit']],
  ['a:\n  - Read\n  - "Bash(a, b)"', splitRules, ['Read', 'Bash(a, b)']],
  ['a: [Read, Bash(git commit -m: *)]', splitRules, ['Read', 'Bash(git commit -m: *)']],
  ['a:\n- **/*.{ts,js} # code\n- "*.md"', splitGlobs, ['**/*.{ts,js}', '*.md']],
  ['a: ["src/**", "b"]', splitGlobs, ['src/**', 'b']],
  ['a: "src/**", "b"', splitGlobs, ['src/**', 'b']],
  ['a: []', splitGlobs, []],
])('the field %j is a list', (source, split, items) => {
  expect(fieldsOf(source).list('a', split)).toEqual(items);
});

test('fills in words, names and variables, and leaves the rest', () => {
  const placeholders = new Placeholders(`it's "b c" $1`, ['first'], { DIR: '/d' });
  expect(placeholders.fillText(`$0|$1|$ARGUMENTS[2]|$first|\${DIR}|$100|\\$0|$HOME|$ARGUMENTS`)).toBe(
    `it's|b c|$1|it's|/d|$100|$0|$HOME|it's "b c" $1`,
  );
});

test('an inline command starts a line or follows a space', () => {
  const commands = partsOf('!`a` x!`no` !`b`\n```!\nc\nd\n```').filter(({ kind }) => kind === 'command');
  expect(commands.map(({ text }) => text)).toEqual(['a', 'b', 'c\nd']);
});

test('bash receives an argument as the same text, however its placeholder is quoted', async () => {
  const unit = fc.constantFrom(...'a \'"\\$();&|<>*#!{}~\n`');
  const values = await fc.sample(fc.string({ unit, minLength: 1 }), { numRuns: 200, seed: 1 });
  const template = `printf '%s\\0' \${V} "x\\"\${V}" 'x\\'\${V} "it's \${V}" '"\${V}'`;
  const script = values.map((V) => new Placeholders('', [], { V }).fillCommand(template)).join('\n');
  // With an empty PATH, a failure of the quoting could start no program.
  const { stdout } = Bun.spawnSync([Bun.which('bash'), '-r', '-c', script], { env: { PATH: '/nonexistent' } });
  expect(stdout.toString().split('\0').slice(0, -1)).toEqual(
    values.flatMap((value) => [value, `x"${value}`, `x\\${value}`, `it's ${value}`, `"${value}`]),
  );
});

test.each(['echo "$(echo $0)"', 'sh -c "echo $0"', 'echo $(( $0 ))', 'cat <<E\n$0\nE', 'eval echo $0', 'echo $$0'])(
  '%j takes only a plain argument',
  (command) => {
    expect(() => new Placeholders('a;b', [], {}).fillCommand(command)).toThrow('cannot be quoted safely');
    expect(new Placeholders('v1.2', [], {}).fillCommand(command)).toContain('v1.2');
  },
);
