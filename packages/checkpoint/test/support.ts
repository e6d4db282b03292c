import fs from 'node:fs';
import path from 'node:path';
import { createWorkspace } from '@helve/testkit';
import { createCheckpoints } from '../src/main.ts';

export const isRoot = process.getuid() === 0;

/** Every path below the folder, with its kind, mode and bytes. Names are read as bytes too. */
export function snapshot(folder, skip = []) {
  const found = {};
  const visit = (inner) => {
    for (const name of fs.readdirSync(Buffer.from(folder + inner, 'latin1'), 'latin1')) {
      if (skip.includes(name)) continue;
      const key = `${inner}/${name}`;
      const file = Buffer.from(folder + key, 'latin1');
      const stats = fs.lstatSync(file);
      if (stats.isSymbolicLink()) found[key] = `-> ${fs.readlinkSync(file, 'latin1')}`;
      else found[key] = `${stats.mode.toString(8)} ${stats.isFile() ? fs.readFileSync(file, 'latin1') : ''}`;
      if (stats.isDirectory()) visit(key);
    }
  };
  visit('');
  return found;
}

/** A workspace with an agent in it. `undo`, `redo` and `diff` use checkpoints of their own, as `helve undo` does. */
export function createFixture({ files = {}, git = false, store = '../store', ...options } = {}) {
  const workspace = createWorkspace({ files, git });
  const directory = workspace.path(store);
  const settings = { workspace: workspace.dir, directory, ...options };
  const opened = [];

  function newAgent() {
    const checkpoints = createCheckpoints(settings);
    opened.push(checkpoints);
    const call = async (watch, act) => {
      const recording = checkpoints.record();
      await watch(recording);
      await act();
      return recording.finish();
    };
    return {
      checkpoints,
      turn: (label = 'a turn', conversation = undefined) => checkpoints.beginTurn({ label, conversation }),
      /** Takes a line of bash, or a function. */
      command: (act) =>
        call((recording) => recording.watchTree(), typeof act === 'string' ? () => workspace.sh(act) : act),
      edit: (file, content) =>
        call(
          (recording) => recording.watchPath(workspace.path(file)),
          () => workspace.write(file, content),
        ),
    };
  }

  return {
    ...workspace,
    ...newAgent(),
    newAgent,
    settings,
    undo: (how?) => createCheckpoints(settings).undo(how),
    redo: (how?) => createCheckpoints(settings).redo(how),
    diff: (of?) => createCheckpoints(settings).diff(of),
    snapshot: (...skip) => snapshot(workspace.dir, skip),
    /** A path in this workspace's part of the store. */
    stored: (...names) => path.join(directory, fs.readdirSync(directory)[0], ...names),
    async [Symbol.asyncDispose]() {
      for (const checkpoints of opened) await checkpoints.close();
      if (!isRoot) workspace.sh('chmod -R u+rwx ..');
      workspace.remove();
    },
  };
}
