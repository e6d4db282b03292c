// biome-ignore-all lint/suspicious/noControlCharactersInRegex: keys are made of control characters

export interface Keypress {
  /** `text`, `paste`, or a key with its modifiers, such as `enter`, `ctrl+a` or `shift+tab`. */
  name: string;
  /** What was typed or pasted. Empty for other keys. */
  text: string;
}

const STEPS: Record<string, 1 | -1> = { up: -1, 'ctrl+p': -1, down: 1, 'ctrl+n': 1 };

/** Returns -1 for Up or Ctrl+P, and 1 for Down or Ctrl+N. */
export const directionOf = (key: Keypress): 1 | -1 | undefined => STEPS[key.name];

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';

const BY_CODE: Record<number, string> = { 8: 'backspace', 9: 'tab', 13: 'enter', 27: 'escape', 127: 'backspace' };
const BY_LETTER: Record<string, string> = {
  A: 'up',
  B: 'down',
  C: 'right',
  D: 'left',
  F: 'end',
  H: 'home',
  M: 'enter',
  Z: 'shift+tab',
};
const BY_NUMBER: Record<number, string> = {
  1: 'home',
  3: 'delete',
  4: 'end',
  5: 'pageup',
  6: 'pagedown',
  7: 'home',
  8: 'end',
};

const SEQUENCE = /^\x1b(\x1b?)[[O]([0-?]*)[ -/]*([@-~])/;
/** A terminal's answer about its colours, name or graphics. Any control character ends one that was cut short. */
const REPORT = /^\x1b(?:\]\d|P[\d>!]|_G)[^\x00-\x1f\x9c]*(?:\x07|\x9c|\x1b\\|(?=[\x00-\x1f]))/;
const UNFINISHED = /^\x1b(?:\x1b?(?:[[O][0-?]*[ -/]*)?|[\]P_]|(?:\]\d|P[\d>!]|_G)[^\x00-\x1f\x9c]*\x1b?)$/;
/** Esc and Alt with a letter are at most two characters. Anything longer is a sequence whose rest is on its way. */
const WAIT_MS = { key: 25, sequence: 1000 };
/**
 * Several lines in one chunk are a paste from a terminal without bracketed paste. One line and Enter is fast typing.
 */
const UNBRACKETED_PASTE = /^[^\x00-\x08\x0a-\x1f\x7f]+[\r\n]+[^\x00-\x08\x0a-\x1f\x7f][^\x00-\x08\x0b\x0e-\x1f\x7f]*/;
const TEXT = /^[^\x00-\x1f\x7f]+/;

/** Decodes terminal input into keys, wherever it is split into chunks. */
export class KeyDecoder {
  #pending = '';
  #pasted: string[] | undefined;

  /** Set if the buffered input may be Esc or the start of a sequence. Call `flush` if nothing follows in this time. */
  get flushInMs(): number | undefined {
    if (this.#pending === '' || this.#pasted) return undefined;
    return this.#pending.length > 2 ? WAIT_MS.sequence : WAIT_MS.key;
  }

  push(chunk: string): Keypress[] {
    const keys: Keypress[] = [];
    this.#pending += chunk;
    while (this.#pending) {
      if (this.#pasted) {
        const text = this.#continuePaste(this.#pasted);
        if (text === undefined) break;
        keys.push(paste(text));
      } else if (this.#pending.startsWith(PASTE_START)) {
        this.#pending = this.#pending.slice(PASTE_START.length);
        this.#pasted = [];
      } else if (UNFINISHED.test(this.#pending)) break;
      else {
        const [key, length] = firstKey(this.#pending);
        this.#pending = this.#pending.slice(length);
        keys.push(key);
      }
    }
    return keys;
  }

  flush(): Keypress[] {
    if (this.flushInMs === undefined) return [];
    const held = this.#pending;
    this.#pending = '';
    return /^\x1b+$/.test(held) ? [...held].map(() => named('escape')) : [];
  }

  #continuePaste(pieces: string[]): string | undefined {
    const end = this.#pending.indexOf(PASTE_END);
    const taken = end >= 0 ? end : Math.max(0, this.#pending.length - PASTE_END.length);
    pieces.push(this.#pending.slice(0, taken));
    this.#pending = this.#pending.slice(end >= 0 ? end + PASTE_END.length : taken);
    if (end < 0) return undefined;
    this.#pasted = undefined;
    return pieces.join('');
  }
}

const named = (name: string): Keypress => ({ name, text: '' });
const paste = (text: string): Keypress => ({ name: 'paste', text: text.replace(/\r\n?/g, '\n') });

function firstKey(input: string): [key: Keypress, length: number] {
  const report = REPORT.exec(input)?.[0];
  if (report) return [named('unknown'), report.length];
  const sequence = SEQUENCE.exec(input);
  if (sequence) {
    const [whole, alt, parameters = '', final = ''] = sequence;
    return [named((alt ? 'alt+' : '') + nameOfSequence(parameters, final)), whole.length];
  }
  if (input.startsWith('\x1b\x1b')) return [named('escape'), 1];
  if (input.startsWith('\x1b')) return [named(`alt+${nameOfCode(input.charCodeAt(1))}`), 2];
  const pasted = UNBRACKETED_PASTE.exec(input)?.[0];
  if (pasted) return [paste(pasted), pasted.length];
  const text = TEXT.exec(input)?.[0];
  return text ? [{ name: 'text', text }, text.length] : [named(nameOfCode(input.charCodeAt(0))), 1];
}

function nameOfCode(code: number): string {
  return (
    BY_CODE[code] ?? (code < 32 ? `ctrl+${String.fromCharCode(code + 64).toLowerCase()}` : String.fromCharCode(code))
  );
}

function nameOfSequence(parameters: string, final: string): string {
  const [first = 0, modifiers = 1, third = 0] = parameters.split(';').map(Number);
  const held = ['shift+', 'alt+', 'ctrl+'].filter((_, bit) => (modifiers - 1) & (1 << bit)).join('');
  // Shift+Enter has two spellings: kitty's `13;2u` and xterm's `27;2;13~`.
  if (final === 'u') return held + nameOfCode(first);
  if (final === '~' && first === 27) return held + nameOfCode(third);
  const name = final === '~' ? BY_NUMBER[first] : BY_LETTER[final];
  return name ? held + name : 'unknown';
}
