import { afterAll, expect } from 'bun:test';
import { mkdirSync } from 'node:fs';
import { effect } from '@helve/core';
import { createWorkspace } from '@helve/testkit';
import { createInspector } from '../../host/src/inspector.ts';
import { createPolicy } from '../src/main.ts';

const FILES = {
  'a.txt': 'b\na\n',
  'b.txt': 'b\n',
  'src/x.js': '// TODO\n',
  'package.json': '{}\n',
  '.env.example': '',
};

/** A scratch repository that lasts for one test file. The commands under test are only judged, never run. */
export function createProject(files = FILES, setUp = '') {
  const workspace = createWorkspace({ files, git: true });
  afterAll(() => workspace.remove());
  const tempDir = workspace.path('../temp');
  mkdirSync(tempDir);
  if (setUp) workspace.sh(setUp);
  const baseFolders = {
    workspace: workspace.dir,
    home: workspace.home,
    tempDir,
    inspector: createInspector(workspace.env),
  };

  function policyWith({ mode = 'default', sandbox, hasSandbox = true, env, oldBashVersion, ...permissions } = {}) {
    const policy = createPolicy({ ...baseFolders, sandbox, env, oldBashVersion, permissions });
    const callInfo = {
      tool: 'Bash',
      mode,
      isReadOnly: false,
      requiresPermission: false,
      cwd: workspace.dir,
      hasSandbox,
    };
    const call = (tool, effects, more) => policy.judge(effects, { ...callInfo, tool, ...more });
    const bash = (command, placement) => call('Bash', [effect.shell(command, placement)]);
    return {
      policy,
      callInfo,
      call,
      bash,
      read: (path) => call('Read', [effect.read(path)], { isReadOnly: true }),
      write: (path, tool = 'Write') => call(tool, [effect.write(path)]),
      async confine(command, placement) {
        await policy.judge([effect.shell(command, placement)], callInfo);
        return policy.confine(effect.shell(command, placement), callInfo);
      },
      /** Fails with every command that gets another decision. */
      async expectAll(decision, commands) {
        const wrong = [];
        for (const command of commands) {
          const verdict = await bash(command);
          if (verdict.decision !== decision)
            wrong.push(`${command} => ${verdict.decision}: ${verdict.reasons.join(' ')}`);
        }
        expect(wrong).toEqual([]);
      },
    };
  }
  return { ...workspace, ...baseFolders, policyWith };
}

/** Splits text into one command per line. Write `⏎` for a line break inside a command, and `´` for a backtick. */
export const commands = ({ raw }) =>
  raw[0]
    .split('\n')
    .map((line) =>
      line
        .trim()
        .replace(/⏎|\\u23CE/g, '\n')
        .replace(/´|\\u00B4/g, '`')
        .replaceAll('$\\{', '${'),
    )
    .filter(Boolean);

/** The commands that a table of examples expects to be `allowed` or `asked`. */
export const exampleCommands = (examples, kind, prefix = '') =>
  Object.entries(examples).flatMap(([name, row]) => (row[kind] ?? []).map((args) => `${prefix}${name} ${args}`));
