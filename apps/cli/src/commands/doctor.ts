import fs from 'node:fs';
import { limitList, messageOf, pluralize, quoteIfUnprintable, textOf } from '@helve/core';
import { Catalog, createModel, DEFAULT_MODEL } from '@helve/model';
import { createRuntime, type Runtime } from '@helve/runtime';
import { isOlderThan, programSearchFor, replaceFile, runGit } from '@helve/system';
import { globTool } from '@helve/tool-glob';
import { Instructions } from '../agent/instructions/instructions.ts';
import { openCheckpoints, writableFoldersOf } from '../agent/toolset.ts';
import { print, warn } from '../frontends/print.ts';
import { guardsOf } from '../setup/agent-config.ts';
import { connect } from '../setup/connection.ts';
import { loadSetup, type Setup } from '../setup/definitions/load.ts';
import type { Flags } from '../setup/flags.ts';
import { dataPath } from '../setup/locations.ts';
import { ripgrep } from '../setup/ripgrep.ts';
import { flagEntries, workspaceOf } from '../setup/settings/flags.ts';
import { Settings } from '../setup/settings/settings.ts';
import { Unsupported } from '../setup/settings/unsupported.ts';
import { onShutdown } from '../setup/shutdown.ts';

const OLDEST_GIT = '2.30';
const MAX_LISTED = 30;
/** A local server may have to load the model first. */
const MODEL_TIMEOUT_MS = 60_000;
const SLOW_MS = 3000;

/** A result that is not `ok` ends in its remedy. */
type CheckResult = [state: 'ok' | 'warn' | 'FAIL', text: string];

/** `helve doctor`. It sends the model one request of a few tokens, and runs even if the settings are broken. */
export async function doctor(flags: Flags): Promise<number> {
  const workspace = workspaceOf(flags);
  const { settings, definitions, result } = await checkSettings(workspace, flags);
  const runtime = createRuntime({
    tools: [globTool],
    cwd: workspace,
    ripgrep,
    sandbox: { mode: settings.value('sandbox.mode') },
  });
  onShutdown(() => runtime.close());

  const checks: Record<string, () => CheckResult | Promise<CheckResult>> = {
    sandbox: () => checkSandbox(runtime),
    git: () => checkGit(workspace, settings),
    ripgrep: () => checkSearch(runtime),
    storage: checkStorage,
    undo: () => checkUndo(workspace, settings),
    settings: () => result,
    ...(definitions && { 'set-up': () => checkSetup(workspace, { settings, definitions }) }),
    model: () => checkModel(settings),
  };
  let hasFailed = false;
  for (const [topic, check] of Object.entries(checks)) {
    const [state, text] = await check();
    print(`${state.padEnd(5)}${topic.padEnd(10)}${text.replaceAll('\n', `\n${' '.repeat(15)}`)}`);
    hasFailed ||= state === 'FAIL';
  }
  return hasFailed ? 1 : 0;
}

async function checkSettings(
  workspace: string,
  flags: Flags,
): Promise<Partial<Setup> & { settings: Settings; result: CheckResult }> {
  const problems: string[] = [];
  try {
    const { settings, definitions } = await loadSetup({ workspace, flags, onProblem: (text) => problems.push(text) });
    const sources = [...new Set(settings.entries.map(({ source }) => source))].join(', ');
    return {
      settings,
      definitions,
      result: problems.length ? ['warn', problems.join('\n')] : ['ok', sources || 'the defaults'],
    };
  } catch (error) {
    return {
      settings: new Settings(
        flagEntries({ ...flags, settings: [] }, { onProblem() {}, unsupported: new Unsupported() }),
      ),
      result: ['FAIL', messageOf(error)],
    };
  }
}

function checkSetup(workspace: string, { settings, definitions }: Setup): CheckResult {
  const { userFolders, skills, subagents } = definitions;
  const problems: string[] = [];
  const runtime = createRuntime({ tools: [], cwd: workspace, permissions: guardsOf(settings).permissions });
  onShutdown(() => runtime.close());
  const notices = { add: (text: string) => void problems.push(text) };
  const { instructionFiles } = new Instructions({ workspace, userFolders, notices }, runtime).atStart();
  const inFolders = skills.filter(({ folder }) => folder).length;
  const counts = [
    `${pluralize(Object.keys(instructionFiles).length, 'instruction file')} at the start`,
    pluralize(inFolders, 'skill'),
    pluralize(skills.length - inFolders, 'command'),
    pluralize(subagents.length, 'subagent'),
    pluralize(settings.under('hooks').length, 'hook'),
  ];
  return [problems.length ? 'warn' : 'ok', [counts.join(', '), ...new Set(problems)].join('\n')];
}

async function checkSandbox(runtime: Runtime): Promise<CheckResult> {
  const status = await runtime.sandboxStatus();
  if (status.kind === 'on') return ['ok', status.engine];
  if (status.kind === 'off') return ['warn', 'Turned off. Use --sandbox auto, or change sandbox.mode in the settings.'];
  return ['FAIL', `${status.reason} ${status.remedy}`];
}

async function checkGit(workspace: string, settings: Settings): Promise<CheckResult> {
  const search = programSearchFor(workspace, writableFoldersOf(guardsOf(settings)));
  const version = await runGit(['version'], '/', search);
  if (version && isOlderThan(version, OLDEST_GIT)) {
    return ['FAIL', `${version.trim()} is too old. Install ${OLDEST_GIT} or later.`];
  }
  if (version) return ['ok', version.trim()];
  return ['FAIL', 'No working git was found. Install git in a folder on PATH that commands cannot write.'];
}

async function checkSearch(runtime: Runtime): Promise<CheckResult> {
  const result = await runtime.run({ name: globTool.name, input: { pattern: 'README.md' } });
  return result.isError ? ['FAIL', textOf(result)] : ['ok', 'a search works'];
}

function checkStorage(): CheckResult {
  const trial = dataPath('doctor');
  try {
    replaceFile(trial, 'A trial of the disk.\n');
    fs.rmSync(trial, { force: true });
    return ['ok', dataPath()];
  } catch (error) {
    const remedy = 'Fix that, or set XDG_DATA_HOME to another folder.';
    return ['FAIL', `Conversations and undo cannot be stored: ${messageOf(error)}. ${remedy}`];
  }
}

async function checkUndo(workspace: string, settings: Settings): Promise<CheckResult> {
  const list = (paths: string[]): string => limitList(paths.map(quoteIfUnprintable), MAX_LISTED).join(', ');
  const checkpoints = openCheckpoints(workspace, dataPath(), guardsOf(settings));
  try {
    const { disposable, unsaved } = await checkpoints.coverage();
    const notSaved = [...disposable, ...settings.list('sandbox.writablePaths'), 'the temporary folder'];
    const first = `Disposable, so not saved: ${list(notSaved)}.`;
    if (unsaved.length === 0) return ['ok', `${first}\nEverything else is saved.`];
    const remedy = 'If a tool can make one of them again, add it to undo.exclude.';
    return ['warn', `${first}\nToo large to save, so read-only in auto mode: ${list(unsaved)}.\n${remedy}`];
  } catch (error) {
    return ['warn', messageOf(error)];
  } finally {
    await checkpoints.close();
  }
}

async function checkModel(settings: Settings): Promise<CheckResult> {
  const warnings: string[] = [];
  const address = connect(settings, (text) => warnings.push(text)).locate(settings.value('model') ?? DEFAULT_MODEL);
  if (address.advice) return [settings.value('model') ? 'FAIL' : 'warn', address.advice];
  const catalog = new Catalog(settings.map('prices'));
  const model = createModel(address, catalog);
  const found = `${address.name} at ${address.description}`;
  const deadline = AbortSignal.timeout(MODEL_TIMEOUT_MS);
  const timer = setTimeout(() => warn(`Waiting up to ${MODEL_TIMEOUT_MS / 1000} s for ${found}.`), SLOW_MS);
  try {
    warnings.push(...(await model.check(deadline)));
  } catch (error) {
    const silence = `${found}, did not answer in ${MODEL_TIMEOUT_MS / 1000} s. Check the address, and that the server is not busy.`;
    return ['FAIL', [deadline.aborted ? silence : messageOf(error), ...warnings].join('\n')];
  } finally {
    clearTimeout(timer);
  }
  await catalog.load();
  if (!model.hasPrice()) warnings.push('Its price is unknown: give it under "prices" in the settings.');
  return [warnings.length ? 'warn' : 'ok', [`${found}, answered.`, ...warnings].join('\n')];
}
