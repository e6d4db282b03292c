import { expect, test } from 'bun:test';
import iconv from 'iconv-lite';
import { latin1, QUERY, setUp } from './support.ts';

const CHINESE = '计算订单的总价，包括运费和税。';
const JAPANESE = '注文の合計金額を計算します。送料と税を含む。';
const SENTENCES = [
  ['GBK', CHINESE],
  ['Shift_JIS', JAPANESE],
  ['EUC-JP', JAPANESE],
  ['Big5', '計算訂單的總價，包括運費和稅。這是一個可以用的方法。'],
  ['EUC-KR', '주문의 총 가격을 계산합니다'],
  ['windows-1252', 'Le garçon a mangé une crème brûlée à côté de la fenêtre, et il était très content.'],
  ['windows-1252', 'Die Größe der Bäume ist für die Vögel nicht wichtig, sagte er über die Straße.'],
  ['windows-1251', 'Вычисляет общую стоимость заказа, включая доставку и налог'],
  ['KOI8-R', 'Вычисляет общую стоимость заказа, включая доставку и налог'],
  ['windows-1250', 'Zażółć gęślą jaźń, to jest zdanie które nie ma się dobrze w języku polskim'],
];
const CODE = 'if (the_total > the_limit) return the_error; // this is the end of the line\n'.repeat(300);

test.each(SENTENCES)(
  '%s is guessed from a sentence, alone, repeated or deep in English code',
  async (name, sentence) => {
    for (const text of [`${sentence}\n`, `${sentence}\n`.repeat(200), `${CODE}// ${sentence}\n${CODE}`]) {
      using scratch = setUp({ a: iconv.encode(text, name) });
      const file = await scratch.files.openText('a');
      expect(file.encoding).toEqual({ name, certainty: 'guessed' });
      expect(file.text).toBe(text);
    }
  },
);

test.each([
  ['UTF-16LE', true],
  ['UTF-16BE', true],
  ['UTF-16LE', false],
  ['UTF-16BE', false],
  ['UTF-32LE', true],
  ['UTF-32BE', true],
])('%s is read and edited (BOM: %p)', async (name, addBOM) => {
  const encode = (text) => iconv.encode(text, name, { addBOM });
  using scratch = setUp({ a: encode('first \u0a05\u0100\u0a05 😀\r\nname=old\r\n') });
  const page = await scratch.files.readLines('a', QUERY);
  expect(page.lines).toEqual([{ text: 'first \u0a05\u0100\u0a05 😀' }, { text: 'name=old' }]);
  await scratch.replace('a', 'old', 'né\n😁');
  expect(scratch.bytes('a')).toEqual(encode('first \u0a05\u0100\u0a05 😀\r\nname=né\r\n😁\r\n'));
});

test('new text takes a guessed encoding, or is refused with the character named', async () => {
  using scratch = setUp({ a: iconv.encode(`// ${CHINESE}\nx\n`, 'gbk') });
  await scratch.replace('a', 'x', '运费');
  expect(scratch.bytes('a')).toEqual(iconv.encode(`// ${CHINESE}\n运费\n`, 'gbk'));
  await expect(scratch.replace('a', '//', '😀')).rejects.toThrow('is in GBK, which has no "😀" (U+1F600)');
});

test.each([
  ['a few accents', latin1('x caf\xe9 cr\xe8me\n')],
  ['English around two Chinese characters', iconv.encode('x this is the total of the order and the tax 总价\n', 'gbk')],
  ['English with a stray byte', latin1('x this is the end of the line and the \xff rest of it\n')],
  ['UTF-8 with one bad byte', Buffer.concat([Buffer.from(`x ${CHINESE}`), latin1('\xff\n')])],
])('only ASCII can be added to %s', async (_, bytes) => {
  using scratch = setUp({ a: bytes });
  await expect(scratch.replace('a', 'x', 'é')).rejects.toThrow('only ASCII can be added');
  await scratch.replace('a', 'x', 'y');
  expect(scratch.bytes('a')).toEqual(Buffer.concat([latin1('y'), bytes.subarray(1)]));
});

test('unchanged non-ASCII text in an edit is not treated as added', async () => {
  using scratch = setUp({ a: latin1('caf\xe9 = 1\ncr\xe8me\nb = 2\n') });
  await scratch.replace('a', 'café = 1\ncrème\nb = 2', 'café = 3\ncrème\nb = 4');
  expect(scratch.bytes('a')).toEqual(latin1('caf\xe9 = 3\ncr\xe8me\nb = 4\n'));
});

test('a stated encoding applies to an uncertain file, but never overrides valid UTF-8', async () => {
  using scratch = setUp({ old: latin1('caf\xe9 x\n'), modern: 'café x\n' });
  for (const path of ['old', 'modern']) {
    await scratch.files.readLines(path, { ...QUERY, encoding: 'latin1' });
    await scratch.replace(path, 'x', 'ü');
  }
  expect(scratch.bytes('old')).toEqual(latin1('caf\xe9 \xfc\n'));
  expect(scratch.read('modern')).toBe('café ü\n');
});

test.each(['klingon', 'base64', 'hex', 'utf7'])('%s is refused as an encoding', async (encoding) => {
  using scratch = setUp({ a: 'a\n' });
  await expect(scratch.files.readLines('a', { ...QUERY, encoding })).rejects.toThrow('not a supported encoding');
});

test('the second byte of a character is not mistaken for a backslash', async () => {
  using scratch = setUp({ long: iconv.encode(`${JAPANESE}表示\n`, 'sjis'), short: iconv.encode('表示\n', 'sjis') });
  expect((await scratch.files.openText('long')).text).not.toContain('\\');
  await expect(scratch.replace('short', '\\', '/')).rejects.toThrow('starts inside a character');
});

test('half a character is neither matched nor written', async () => {
  using scratch = setUp({ a: 'a😀\n' });
  await expect(scratch.replace('a', '\ud83d', 'x')).rejects.toThrow('half of a character');
  await expect(scratch.replace('a', 'a', '\ud83d')).rejects.toThrow('half of a surrogate pair');
  await expect(scratch.files.create('b', '\ude00')).rejects.toThrow('half of a surrogate pair');
});

test.each([
  ['zeros', Buffer.alloc(100), true],
  ['names separated by NUL', latin1('abc\0def\0ghi\0'), true],
  ['small 16-bit numbers', Buffer.from(Uint16Array.from({ length: 200 }, (_, index) => index).buffer), true],
  ['noise without a NUL', Buffer.from(Array.from({ length: 999 }, (_, index) => 1 + ((index * 97) % 255))), true],
  ['source with one NUL', latin1(`${CODE.slice(0, 99)}join('\0')\n`), false],
  ['a coloured log', latin1('\x1b[31mred\x1b[0m\x07\n'), false],
  ['fields separated by a control', latin1('8=FIX.4.2\x019=65\x0135=A\x01\n'), false],
])('binary data is distinguished from text: %s', async (_, bytes, isBinary) => {
  using scratch = setUp({ a: bytes });
  expect((await scratch.files.openText('a')) === undefined).toBe(isBinary);
});
