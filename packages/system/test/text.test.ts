import { expect, test } from 'bun:test';
import { spawnSync } from 'node:child_process';
import { decodeText, detectEncoding } from '@helve/system';
import iconv from 'iconv-lite';

const CHINESE = '计算订单的总价，包括运费和税。\n';
const RUSSIAN = 'Вычисляет общую стоимость заказа, включая доставку и налог\n';

test.each([
  ['UTF-8', false, CHINESE, 'known'],
  ['UTF-8', true, CHINESE, 'known'],
  ['UTF-16LE', true, CHINESE, 'known'],
  ['UTF-32BE', true, CHINESE, 'known'],
  ['UTF-16LE', false, 'café\n', 'guessed'],
  ['UTF-16BE', false, CHINESE, 'guessed'],
  ['GB18030', false, CHINESE, 'guessed'],
  ['windows-1251', false, RUSSIAN, 'guessed'],
  ['windows-1252', false, 'café\n', 'uncertain'],
])('%s is detected and decoded (BOM: %p)', (name, addBOM, text, certainty) => {
  const bytes = iconv.encode(text, name, { addBOM });
  expect(detectEncoding(bytes)).toMatchObject({ name, certainty });
  expect(decodeText(bytes)).toBe(text);
});

test('a stray byte does not garble the rest of a UTF-8 file, however far apart they are', () => {
  const rest = `\n${'plain text\n'.repeat(20_000)}café\n`;
  const bytes = Buffer.concat([Buffer.of(0xff), Buffer.from(rest)]);
  expect(detectEncoding(bytes)).toMatchObject({ name: 'UTF-8', certainty: 'uncertain' });
  expect(decodeText(bytes)).toBe(`\uFFFD${rest}`);
});

test('chardet and iconv-lite are loaded only for text that is not UTF-8', () => {
  const script = `
    import { decodeText } from '${import.meta.dir}/../src/text/decode.ts';
    for (const bytes of [Buffer.from('é'), Buffer.of(0xe9)]) {
      console.log(decodeText(bytes), Object.keys(require.cache).some((file) => /chardet|iconv-lite/.test(file)));
    }`;
  expect(spawnSync(process.execPath, ['-e', script], { env: {} }).stdout.toString()).toBe('é false\né true\n');
});
