import { expect, test } from 'bun:test';
import { assertNoPlaceholder } from '../src/main.ts';

const BEFORE = 'first();\nsecond();\nthird();\nfourth();\n';
const check =
  (line, path = 'a.js') =>
  () =>
    assertNoPlaceholder(path, BEFORE, `first();\n  ${line}\n`);

test.each([
  '// ... rest unchanged ...',
  '// ... rest of the code unchanged ...',
  '// ... existing code ...',
  '# Rest of the file remains the same',
  '/* other methods unchanged */',
  '{/* ... rest of component ... */}',
  '<!-- … remaining content … -->',
  '-- (previous code here)',
  '// keep existing imports',
  '// implementation omitted for brevity',
  '// ... parseArgs stays the same',
  '[rest of the document unchanged]',
  '... rest of file ...',
])('%s is refused', (line) => expect(check(line)).toThrow('3 lines of a.js would be lost'));

test.each([
  '// ...',
  '// Wait for it...',
  '// Takes (first, ...rest)',
  '// ...rest',
  '...rest,',
  '...existing',
  '[...other]',
  '// The rest of the file is parsed lazily.',
  '// Existing code depends on this order...',
  '// The input is unchanged',
  'log("... rest unchanged ...");',
])('%s is accepted', (line) => expect(check(line)).not.toThrow());

test('a placeholder is accepted if it replaces nothing, was there before, or is in a Markdown example', () => {
  const comment = '// ... existing code ...\n';
  expect(() => assertNoPlaceholder('a.js', BEFORE, BEFORE + comment)).not.toThrow();
  expect(() => assertNoPlaceholder('a.js', BEFORE + comment, comment)).not.toThrow();
  expect(check(`\`\`\`js\n${comment}\`\`\``, 'a.md')).not.toThrow();
});
