import fs from 'node:fs';
import { messageOf, textOf } from '@helve/core';
import { createRuntime, type Runtime } from '@helve/runtime';
import { replaceFile, resolveWritableFolders, runGit } from '@helve/system';
import { globTool } from '@helve/tool-glob';
import { print } from '../frontends/print.ts';
import { Catalog } from '../model/catalog.ts';
import { CONNECTION_ADVICE, connect, DEFAULT_MODEL } from '../model/connection.ts';
import { diagnose } from '../model/failure.ts';
import { dataPath } from '../setup/locations.ts';
import { ripgrep } from '../setup/ripgrep.ts';
import { flagEntries } from '../setup/settings/flags.ts';
import { loadSettings } from '../setup/settings/load.ts';
import { Settings } from '../setup/settings/settings.ts';
import { onShutdown } from '../setup/shutdown.ts';
import { workspaceOf, writableFoldersOf } from '../setup/workbench.ts';
import type { Flags } from './flags.ts';

/** A finding that is not `ok` ends in its remedy. */
type Finding = [state: 'ok' | 'warn' | 'FAIL', text: string];

const SERVER_TIMEOUT_MS = 5000;

/** `helve doctor`. It spends no tokens, and goes on past broken settings. */
export async function doctor(flags: Flags): Promise<number> {
  const workspace = workspaceOf(flags);
  const { settings, finding } = await checkSettings(workspace, flags);
  const runtime = createRuntime({
    tools: [globTool],
    cwd: workspace,
    ripgrep,
    sandbox: { mode: settings.value('sandbox.mode') },
  });
  onShutdown(() => runtime.close());

  const findings = Object.entries<Finding>({
    sandbox: await checkSandbox(runtime),
    git: await checkGit(workspace, settings),
    ripgrep: await checkSearch(runtime),
    storage: checkStorage(),
    settings: finding,
    model: await checkModel(settings),
  });
  for (const [topic, [state, text]] of findings) {
    print(`${state.padEnd(5)}${topic.padEnd(10)}${text.replaceAll('\n', `\n${' '.repeat(15)}`)}`);
  }
  return findings.some(([, [state]]) => state === 'FAIL') ? 1 : 0;
}

async function checkSettings(workspace: string, flags: Flags): Promise<{ settings: Settings; finding: Finding }> {
  const problems: string[] = [];
  try {
    const settings = await loadSettings({ workspace, flags, onProblem: (text) => problems.push(text) });
    const sources = [...new Set(settings.entries.map(({ source }) => source))].join(', ');
    return { settings, finding: problems.length ? ['warn', problems.join('\n')] : ['ok', sources || 'the defaults'] };
  } catch (error) {
    return { settings: new Settings(flagEntries(flags, () => {})), finding: ['FAIL', messageOf(error)] };
  }
}

async function checkSandbox(runtime: Runtime): Promise<Finding> {
  const status = await runtime.sandboxStatus();
  if (status.kind === 'on') return ['ok', status.engine];
  if (status.kind === 'off') return ['warn', 'Turned off. Use --sandbox auto, or change sandbox.mode in the settings.'];
  return ['FAIL', `${status.reason} ${status.remedy}`];
}

async function checkGit(workspace: string, settings: Settings): Promise<Finding> {
  const { env } = process;
  const writableFolders = resolveWritableFolders(workspace, writableFoldersOf(settings), env);
  const version = await runGit(['version'], '/', { env, writableFolders });
  if (version) return ['ok', version.trim()];
  return ['FAIL', 'No working git was found. Install git in a folder on PATH that commands cannot write.'];
}

async function checkSearch(runtime: Runtime): Promise<Finding> {
  const result = await runtime.run({ name: globTool.name, input: { pattern: 'README.md' } });
  return result.isError ? ['FAIL', textOf(result)] : ['ok', 'a search works'];
}

function checkStorage(): Finding {
  const trial = dataPath('doctor');
  try {
    replaceFile(trial, 'A trial of the disk.\n');
    fs.rmSync(trial, { force: true });
    return ['ok', dataPath()];
  } catch (error) {
    const remedy = 'Mend that, or name another place in XDG_DATA_HOME.';
    return ['FAIL', `Conversations and undo cannot be stored: ${messageOf(error)}. ${remedy}`];
  }
}

async function checkModel(settings: Settings): Promise<Finding> {
  const connection = connect(settings);
  if (!connection) return ['warn', CONNECTION_ADVICE];
  const model = settings.value('model') ?? DEFAULT_MODEL;
  const { client, shownUrl, credential = 'no key' } = connection;
  try {
    await client.get('/v1/models', { timeout: SERVER_TIMEOUT_MS });
  } catch (error) {
    // A server may offer messages and no list of models.
    const hasNoList = error instanceof Error && 'status' in error && error.status === 404;
    if (!hasNoList) return ['FAIL', diagnose(error, connection, model).message];
  }
  const catalog = new Catalog(settings.map('prices'));
  await catalog.load();
  const found = `${model} at ${shownUrl}, with ${credential}.`;
  return catalog.hasPrice(model)
    ? ['ok', found]
    : ['warn', `${found} Its price is unknown: give it under "prices" in the settings.`];
}
