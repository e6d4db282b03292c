import { expect, test } from 'bun:test';
import { createHarness, describeConformance } from '@helve/testkit';
import { createSkillTool } from '../src/main.ts';

const skill = (name, description) => ({ name, description, load: (args) => `Body of ${name}: ${args}` });
const tool = createSkillTool([skill('release', 'Cuts a\nversion'), skill('deploy', 'Ships a version')]);
const many = (count) =>
  Array.from({ length: count }, (_, index) => skill(`skill-number-${index}`, `Topic ${index}. ${'word '.repeat(400)}`));

async function run(input, permissions = { allow: ['Skill(*)'] }) {
  await using harness = createHarness({ tools: [tool], permissions });
  return await harness.run('Skill', input);
}

describeConformance(tool, { test, input: { skill: 'release' }, permissions: { allow: ['Skill(*)'] } });

test('lists names and descriptions, and gives the body on demand', async () => {
  expect(tool.description).toEndWith('\n- release: Cuts a version\n- deploy: Ships a version');
  expect(await run({ skill: '/release', args: 'v2' })).toMatchObject({
    text: 'Body of release: v2',
    data: { name: 'release' },
  });
});

test("calls a skill's load as its method", async () => {
  const own = {
    name: 'own',
    description: 'Reads a field',
    load() {
      return `Body of ${this.name}`;
    },
  };
  await using harness = createHarness({ tools: [createSkillTool([own])], permissions: { allow: ['Skill(*)'] } });
  expect((await harness.run('Skill', { skill: 'own' })).text).toBe('Body of own');
});

test('answers an unknown name with the skills that mention it', async () => {
  expect((await run({ skill: 'SHIPS' })).text).toEndWith('These mention it:\n- deploy: Ships a version');
  expect(await run({ skill: 'bake' })).toMatchObject({ isError: true, text: expect.stringContaining('no skill') });
});

test.each(['Skill(deploy)', 'Skill(deploy *)', 'Skill(deploy:*)'])('%s denies one skill', async (rule) => {
  const permissions = { allow: ['Skill(*)'], deny: [rule] };
  expect((await run({ skill: '/deploy', args: 'now' }, permissions)).text).toContain(`The rule ${rule} denies`);
  expect((await run({ skill: 'release' }, permissions)).isError).toBe(false);
});

test.each([
  [50, '- skill-number-49: Topic 49.'],
  [500, '- skill-number-499\n'],
  [2000, 'more are not listed'],
])('bounds the listing of %d skills', (count, expected) => {
  const { description } = createSkillTool(many(count));
  expect(description.length).toBeLessThan(16_300);
  expect(description).toContain(expected);
});
