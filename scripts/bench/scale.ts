// Measures very large jobs. Each runs in its own agent process, so that its memory is measured separately.
import fs from 'node:fs';
import { createWorkspace, type Workspace } from '@helve/testkit';
import { helve, helveInAutoMode, type ToolInput } from './agents.ts';
import {
  type AgentRun,
  labelled,
  type Measurements,
  medianOf,
  millisecondsOf,
  runOnce,
  sourceRepository,
  startRun,
} from './run.ts';

async function oneCall(
  label: string,
  workspace: Workspace,
  name: string,
  input: ToolInput,
  expected?: 'any result',
): Promise<Measurements> {
  await using run = await startRun(helve, workspace);
  return labelled(label, { ms: await run.time(name, input, expected), 'peak MB': run.peakMegabytes() });
}

async function writingCommands(run: AgentRun): Promise<Measurements> {
  return {
    'first Bash that writes, ms': await run.time('Bash', { command: 'touch made' }),
    'later ones, ms': await medianOf(15, (index) => run.time('Bash', { command: `touch made-${index}` })),
  };
}

async function largeRepository(files: number): Promise<Measurements> {
  using workspace = sourceRepository(files, 10);
  // Git and the checkpoints both re-read recently modified files, so let the files age first.
  workspace.sh('sync');
  await Bun.sleep(2000);
  const gitStatus = await medianOf(5, () => millisecondsOf(() => workspace.git('status', '--porcelain')));
  await using run = await startRun(helve, workspace);
  return labelled(`${files.toLocaleString('en')} files`, {
    'first request, ms': run.firstRequest.ms,
    ...(await writingCommands(run)),
    'git status alone, ms': gitStatus,
    'Grep, ms': await run.time('Grep', { pattern: 'item3 = 4242;' }),
    'Glob, ms': await run.time('Glob', { pattern: '**/*.ts' }),
    'peak MB': run.peakMegabytes(),
  });
}

/** The commands run in `auto` mode, so what is too large to save is made read-only. */
async function withData(label: string, script: string): Promise<Measurements> {
  using workspace = sourceRepository(1000, 10);
  workspace.sh(`printf 'data/\\n*.db\\n' > .gitignore; ${script}`);
  await using run = await startRun(helveInAutoMode, workspace);
  return labelled(label, {
    ...(await writingCommands(run)),
    'store, MB': Number.parseInt(workspace.sh('du -sm --apparent-size ~/.local/share/helve/checkpoints'), 10),
  });
}

/** The large files are sparse, so that the benchmark needs little disk space. */
export async function data(): Promise<Measurements> {
  return {
    ...(await withData('No data', 'true')),
    ...(await withData('2 GB ignored in one folder', 'mkdir data; truncate -s 1M data/{1..2048}')),
    ...(await withData('2 GB ignored in 64 files', 'truncate -s 32M {1..64}.db')),
    ...(await withData('50,000 untracked files', 'mkdir rows; cd rows; seq 50000 | xargs truncate -s 100')),
  };
}

async function largeFiles(): Promise<Measurements> {
  using workspace = createWorkspace();
  workspace.sh(
    'yes "one line of a long log" | head -c 2000000000 > big.log; { head -c 50000000 big.log; echo needle; } > big.txt',
  );
  const nested = `echo ${'$(echo '.repeat(5000)}x${')'.repeat(5000)}`;
  return {
    ...(await oneCall('Read near the end of a 2 GB log', workspace, 'Read', {
      file_path: 'big.log',
      offset: 86_000_000,
      limit: 10,
    })),
    ...(await oneCall('Edit of a 50 MB file', workspace, 'Edit', {
      file_path: 'big.txt',
      old_string: 'needle',
      new_string: 'pin',
    })),
    ...(await oneCall('Shell nested 5,000 deep', workspace, 'Bash', { command: `exit; ${nested}` }, 'any result')),
  };
}

async function largeCommit(): Promise<Measurements> {
  using workspace = sourceRepository(5000, 20);
  workspace.sh('sed -i s/item3/renamed/ src/*/*.ts');
  const files = workspace.git('ls-files').split('\n');
  return await oneCall('Commit of 5,000 files', workspace, 'GitCommit', { message: 'Rename the third item', files });
}

/** A workspace whose one stored conversation has `exchanges` calls, each with a result of `resultLength` characters. */
export async function withConversation(exchanges: number, resultLength: number): Promise<Workspace> {
  const workspace = createWorkspace();
  await runOnce(helve, workspace);
  const file = workspace.sh('ls ~/.local/share/helve/conversations/*/*.jsonl');
  const content = 'some output\n'.repeat(resultLength / 12);
  for (let index = 0; index < exchanges; index++) {
    const id = `toolu_${index}`;
    const call = { type: 'tool_use', id, name: 'Bash', input: { command: `echo ${index}` } };
    const records = [
      { type: 'reply', content: [call], model: 'claude-sonnet-5-5', tokens: 0 },
      { type: 'result', block: { type: 'tool_result', tool_use_id: id, content } },
    ];
    fs.appendFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  }
  return workspace;
}

/** The worst case: it was never compacted, so all of it must be held and then summarised. */
async function largeConversation(): Promise<Measurements> {
  using workspace = await withConversation(7700, 24_000);
  await using run = await startRun(helve, workspace, ['--continue']);
  return labelled('Resuming a 200 MB conversation', { ms: run.firstRequest.ms, 'peak MB': run.peakMegabytes() });
}

export async function scale(): Promise<Measurements> {
  return {
    ...(await largeRepository(50_000)),
    ...(await largeRepository(100_000)),
    ...(await largeFiles()),
    ...(await largeCommit()),
    ...(await largeConversation()),
  };
}
