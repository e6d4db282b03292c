import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { firstChars, messageOf } from '@helve/core';
import { expandHome, isWithin } from '@helve/core/guard';
import type { Runtime } from '@helve/runtime';
import { attempt } from '@helve/system';
import { isFolder, markdownFilesUnder, namesIn, readMarkdown, readText } from '../markdown-files/files.ts';
import { splitFrontMatter } from '../markdown-files/front-matter.ts';
import { mentionsIn, splitGlobs, withoutComments } from './syntax.ts';

const MAX_FILE_LENGTH = 40_000;
const MAX_IMPORT_HOPS = 4;
const NAMES = ['CLAUDE.md', 'AGENTS.md'];
const LOCAL_NAMES = ['CLAUDE.local.md', 'AGENTS.local.md'];
const SETUP_FOLDERS = ['.claude', '.helve'];
const LOOKS_LIKE_FILE = /^(~|\.\.?)\/|\.(md|txt)$/i;

export interface InstructionFile {
  file: string;
  text: string;
  /** It is equal for a file and a link to it, or a copy beside it. */
  identity: string;
}

/** A file, followed by the files that it imports. */
export interface InstructionSource {
  files: InstructionFile[];
  /** The `paths` of a rule. Without any, the source applies to its whole folder. */
  globs: string[];
}

/** Reads the instruction files of a folder. A file that cannot be used is reported, and costs only itself. */
export class InstructionReader {
  readonly #runtime: Pick<Runtime, 'restrictionOnReading'>;
  readonly #onProblem: (text: string) => void;

  constructor(runtime: Pick<Runtime, 'restrictionOnReading'>, onProblem: (text: string) => void) {
    this.#runtime = runtime;
    this.#onProblem = onProblem;
  }

  inUserFolder(folder: string): InstructionSource[] {
    return this.#inSetupFolder(folder, { userFolder: attempt(() => fs.realpathSync(folder)) });
  }

  /** With `exactCase`, a page such as `docs/agents.md` is not mistaken for instructions. */
  inProjectFolder(folder: string, boundary: string, { exactCase }: { exactCase: boolean }): InstructionSource[] {
    const named = (names: string[]): InstructionSource[] =>
      filesNamed(folder, names, exactCase).flatMap((file) => this.#source(file, { boundary }));
    return [
      ...named(NAMES),
      ...SETUP_FOLDERS.flatMap((name) => this.#inSetupFolder(path.join(folder, name), { boundary })),
      ...named(LOCAL_NAMES),
    ];
  }

  #inSetupFolder(folder: string, bounds: Bounds): InstructionSource[] {
    const rules = markdownFilesUnder(path.join(folder, 'rules'), this.#report);
    return [
      ...filesNamed(folder, NAMES, false).flatMap((file) => this.#source(file, bounds)),
      ...rules.flatMap((file) => this.#source(file, bounds, { isRule: true })),
    ];
  }

  #source(file: string, bounds: Bounds, { isRule = false } = {}): InstructionSource[] {
    try {
      const text = readMarkdown(file, bounds.boundary);
      if (bounds.boundary && fs.realpathSync(file) !== file) this.#checkAllowed(file, bounds);
      const { fields, body } = isRule ? splitFrontMatter(text) : { fields: undefined, body: text };
      const files = [this.#fileOf(file, body)];
      this.#addImports(files, bounds);
      return [{ files: files.filter((each) => each.text), globs: fields?.list('paths', splitGlobs) ?? [] }];
    } catch (error) {
      this.#report(file, error);
      return [];
    }
  }

  /** Breadth first, so that each file is reached in the fewest hops. */
  #addImports(files: InstructionFile[], bounds: Bounds): void {
    const hopsTo = new Map(files.map(({ file }) => [fs.realpathSync(file), 0]));
    for (const { file, text } of files) {
      const real = fs.realpathSync(file);
      const hops = (hopsTo.get(real) ?? 0) + 1;
      for (const mention of new Set(mentionsIn(text))) {
        const candidates = [file, real].map((from) => path.resolve(from, '..', expandHome(mention, homedir())));
        const target = candidates.find((each) => fs.existsSync(each));
        try {
          if (!target && LOOKS_LIKE_FILE.test(mention)) throw new Error('it does not exist');
          if (!target || isFolder(target) || hopsTo.has(fs.realpathSync(target))) continue;
          if (hops > MAX_IMPORT_HOPS) throw new Error(`it is more than ${MAX_IMPORT_HOPS} imports deep`);
          this.#checkAllowed(target, bounds);
          files.push(this.#fileOf(target, readText(target, bounds.boundary)));
          hopsTo.set(fs.realpathSync(target), hops);
        } catch (error) {
          this.#report(`The import @${mention} in ${file}`, error);
        }
      }
    }
  }

  #checkAllowed(file: string, { userFolder }: Bounds): void {
    const real = fs.realpathSync(file);
    const restriction = this.#runtime.restrictionOnReading(file);
    if (restriction === 'rule') throw new Error('a deny or ask rule covers it');
    // All of Helve's own folder counts as secret, but the user keeps instructions there.
    if (userFolder && isWithin(real, userFolder) && real.endsWith('.md')) return;
    // A remote's address in git's config can hold a token.
    if (restriction || /\/\.git\//i.test(real)) throw new Error('it may hold secrets');
  }

  #fileOf(file: string, whole: string): InstructionFile {
    const uncut = (/\.md$/i.test(file) ? withoutComments(whole) : whole).trim();
    if (uncut.length > MAX_FILE_LENGTH)
      this.#onProblem(`Only the first ${MAX_FILE_LENGTH} characters of ${file} are used.`);
    const text = firstChars(uncut, MAX_FILE_LENGTH);
    return { file, text, identity: `${path.dirname(fs.realpathSync(file))}\0${text}` };
  }

  readonly #report = (subject: string, error: unknown): void =>
    this.#onProblem(`${subject} is not used: ${messageOf(error)}.`);
}

/** A project's files must stay within `boundary`. The user's own may import from anywhere. */
interface Bounds {
  boundary?: string;
  userFolder?: string;
}

function filesNamed(folder: string, names: string[], exactCase: boolean): string[] {
  const present = attempt(() => namesIn(folder)) ?? [];
  const fold = (name: string): string => (exactCase ? name : name.toLowerCase());
  return names
    .flatMap((name) => present.filter((each) => fold(each) === fold(name)))
    .map((name) => path.join(folder, name));
}
