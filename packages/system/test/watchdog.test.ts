import { expect, test } from 'bun:test';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createWorkspace } from '@helve/testkit';
import { markShellScript, markVariables, newMark, Watchdog } from '../src/main.ts';

const gracePeriods = [['SIGTERM', 100]];

/** Starts a process that runs `setUp` and then echoes its input until it is ended. */
async function start(setUp = ':', variables = {}) {
  const env = { PATH: process.env.PATH, ...variables };
  const child = spawn('bash', ['--norc', '-c', `${setUp}; echo ready; exec cat`], { env, detached: true });
  const signal = once(child, 'exit').then(([, name]) => name);
  await once(child.stdout, 'data');
  async function echo(text) {
    child.stdin.write(text);
    return String((await once(child.stdout, 'data'))[0]);
  }
  return { pid: child.pid, signal, echo, [Symbol.dispose]: () => child.kill('SIGKILL') };
}

test('it ends marked processes and listed groups, and kills a process that ignores SIGTERM', async () => {
  const mark = newMark();
  using byVariable = await start(':', markVariables(mark));
  using byShell = await start(`${markShellScript(`${mark}1`)}; trap '' TERM`);
  using byGroup = await start();
  const watchdog = new Watchdog({ mark, gracePeriods });
  watchdog.setGroups([byGroup.pid]);
  await watchdog.trigger();
  const signals = await Promise.all([byVariable.signal, byShell.signal, byGroup.signal]);
  expect(signals).toEqual(['SIGTERM', 'SIGKILL', 'SIGTERM']);
});

test('two watchdogs are independent, and a cancelled one ends nothing', async () => {
  const marks = [newMark(), newMark()];
  using ended = await start(':', markVariables(marks[0]));
  using kept = await start(':', markVariables(marks[1]));
  const [first, second] = marks.map((mark) => new Watchdog({ mark, gracePeriods }));
  await Promise.all([first.trigger(), second.cancel()]);
  expect(await ended.signal).toBe('SIGTERM');
  expect(await kept.echo('alive')).toBe('alive');
});

test('bash is told to skip start-up files, which it would read because its input is a socket', async () => {
  using space = createWorkspace();
  const bash = `${space.dir}/bash`;
  fs.writeFileSync(bash, '#!/bin/sh\necho "$1" > "$0.flag"\n', { mode: 0o755 });
  await new Watchdog({ mark: newMark(), gracePeriods, bash }).trigger();
  expect(fs.readFileSync(`${bash}.flag`, 'utf8')).toBe('--norc\n');
});
