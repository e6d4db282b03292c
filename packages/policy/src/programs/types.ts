// What a command does with its arguments: whether it is read-only, and which paths it uses.
import type { FileSelection, ShellArg } from '../command/types.ts';

export interface PathUse {
  /**
   * - `read` shows a file's content. With `selection`, it shows the content of files under a folder.
   * - `list` shows names and sizes.
   * - `mention` is an argument that might be a file to read. It matters only if that file is secret or denied.
   * - `write` creates, changes or deletes the file.
   */
  how: 'read' | 'list' | 'mention' | 'write';
  path: ShellArg;
  cwd: string | undefined;
  selection?: FileSelection;
  /** The content comes from git's objects, so the file need not exist in the working tree. */
  isFromGit?: boolean;
  /** The write discards the file's previous content. */
  replaces?: boolean;
}

export interface CommandBehaviour {
  isReadOnly: boolean;
  /** The command changes nothing except the `write` entries in `paths`. */
  onlyWritesPaths?: boolean;
  paths: PathUse[];
}
