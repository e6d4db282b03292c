import path from 'node:path';
import { limitList } from '@helve/core';
import { isWithin } from '@helve/core/guard';
import type { Runtime } from '@helve/runtime';
import { attempt } from '@helve/system';
import type { Conversation } from '../conversation/conversation.ts';
import type { GivenFiles } from '../conversation/records.ts';
import type { Notices } from '../notices.ts';
import { projectFolders } from '../project.ts';
import { type InstructionFile, InstructionReader, type InstructionSource } from './reader.ts';

const MAX_TOTAL_LENGTH = 200_000;
const MAX_NAMED = 5;
/** Instruction files in these belong to a dependency or a skill, and not to the project. */
const SKIPPED_FOLDERS = ['node_modules', 'site-packages', '.git', '.claude', '.helve', '.agents'];

interface InstructionOptions {
  workspace: string;
  userFolders?: readonly string[];
  notices: Pick<Notices, 'add'>;
}

interface ApplyingFile extends InstructionFile {
  trigger?: string;
}

/** Decides which instruction files apply, and tells the model. It reads a folder once, so each turn makes a new one. */
export class Instructions {
  readonly #options: InstructionOptions;
  readonly #reader: InstructionReader;
  readonly #startFolders: string[];
  readonly #top: string;
  readonly #sources = new Map<string, InstructionSource[]>();

  constructor(options: InstructionOptions, runtime: Pick<Runtime, 'restrictionOnReading'>) {
    this.#options = options;
    this.#reader = new InstructionReader(runtime, options.notices.add);
    this.#startFolders = projectFolders(options.workspace);
    this.#top = this.#startFolders[0] ?? options.workspace;
  }

  /** The instructions for the system prompt. */
  atStart(): { text: string; instructionFiles: GivenFiles } {
    const files = this.#applying([]);
    return { text: files.map(present).join('\n\n'), instructionFiles: recordOf(files) };
  }

  /** Adds a note with the instructions that apply to these files, and that the model has not been given. */
  announceFor(accessed: ReadonlySet<string>, conversation: Conversation): void {
    if (!accessed.size) return;
    const given = conversation.context.instructionFiles;
    const added = this.#applying([...triggersOf(given), ...accessed]).filter(({ file }) => !given[file]);
    if (added.length)
      conversation.add({ type: 'note', text: added.map(present).join('\n\n'), instructionFiles: recordOf(added) });
  }

  /** Adds a note about the files that differ from what the model was given. The prefix stays, and with it the cache. */
  announceChanges(conversation: Conversation): void {
    const { prefix, instructionFiles: given } = conversation.context;
    if (!prefix) return;
    const current = this.#applying(triggersOf(given));
    const changed = current.filter(({ file, text }) => given[file]?.hash !== hashOf(text));
    const gone = Object.keys(given).filter((file) => given[file] && !current.some((each) => each.file === file));
    const paragraphs = [
      ...gone.map((file) => `The instructions from ${file} no longer apply.`),
      ...(changed.length ? ['These replace any earlier instructions from the same files.'] : []),
      ...changed.map(present),
    ];
    const instructionFiles = { ...Object.fromEntries(gone.map((file) => [file, null])), ...recordOf(changed) };
    if (paragraphs.length) conversation.add({ type: 'note', text: paragraphs.join('\n\n'), instructionFiles });
  }

  /** The files that apply from the start, and then those that apply once these paths were read or written. */
  #applying(triggers: readonly string[]): ApplyingFile[] {
    const { userFolders = [] } = this.#options;
    const found = new Map<string, ApplyingFile>();
    for (const trigger of [undefined, ...new Set(triggers.filter((each) => isWithin(each, this.#top)))]) {
      for (const folder of new Set([...userFolders, ...this.#startFolders, ...this.#foldersAbove(trigger)])) {
        const base = userFolders.includes(folder) ? this.#top : folder;
        for (const { files, globs } of this.#sourcesIn(folder)) {
          if (globs.length && !(trigger && matchesGlobs(globs, base, trigger))) continue;
          for (const file of files) if (!found.has(file.identity)) found.set(file.identity, { ...file, trigger });
        }
      }
    }
    return this.#withinLimit([...found.values()]);
  }

  #foldersAbove(file: string | undefined): string[] {
    const folders: string[] = [];
    for (const name of file ? path.relative(this.#top, file).split('/').slice(0, -1) : []) {
      if (SKIPPED_FOLDERS.includes(name)) break;
      folders.push(path.join(folders.at(-1) ?? this.#top, name));
    }
    return folders;
  }

  #sourcesIn(folder: string): InstructionSource[] {
    const sources =
      this.#sources.get(folder) ??
      (this.#options.userFolders?.includes(folder)
        ? this.#reader.inUserFolder(folder)
        : this.#reader.inProjectFolder(folder, this.#top, { exactCase: !this.#startFolders.includes(folder) }));
    this.#sources.set(folder, sources);
    return sources;
  }

  #withinLimit(files: ApplyingFile[]): ApplyingFile[] {
    const kept: ApplyingFile[] = [];
    const dropped: string[] = [];
    let room = MAX_TOTAL_LENGTH;
    for (const each of files) {
      if (each.text.length > room) dropped.push(each.file);
      else {
        kept.push(each);
        room -= each.text.length;
      }
    }
    if (dropped.length) {
      const names = limitList(dropped, MAX_NAMED).join(', ');
      this.#options.notices.add(
        `The instructions exceed ${MAX_TOTAL_LENGTH} characters, so these are not used: ${names}.`,
      );
    }
    return kept;
  }
}

const present = ({ file, text }: InstructionFile): string => `Instructions from ${file}:\n\n${text}`;

const hashOf = (text: string): string => Bun.hash.wyhash(text).toString(36);

const recordOf = (files: ApplyingFile[]): GivenFiles =>
  Object.fromEntries(files.map(({ file, text, trigger }) => [file, { hash: hashOf(text), trigger }]));

const triggersOf = (given: GivenFiles): string[] => Object.values(given).flatMap((each) => each?.trigger ?? []);

/** As in .gitignore, a pattern without a folder matches at any depth, and one that matches a folder covers its files. */
function matchesGlobs(globs: string[], base: string, file: string): boolean {
  if (!isWithin(file, base)) return false;
  const picomatch: typeof import('picomatch') = require('picomatch');
  const covers = (glob: string): boolean => {
    const trimmed = glob.replace(/\/$/, '');
    const pattern = trimmed.includes('/') ? trimmed.replace(/^\.?\//, '') : `**/${trimmed}`;
    return (
      attempt(() => picomatch.isMatch(path.relative(base, file), [pattern, `${pattern}/**`], { dot: true })) ?? false
    );
  };
  const excluded = globs.filter((glob) => glob.startsWith('!'));
  return (
    globs.some((glob) => !excluded.includes(glob) && covers(glob)) && !excluded.some((glob) => covers(glob.slice(1)))
  );
}
