// Runs `bun test` inside each workspace, or those named: `bun scripts/test.ts [NAME...]`.
import os from 'node:os';
import path from 'node:path';
import { hasSandbox } from '@helve/testkit';
import { ROOT, workspaceFolders } from './packages/workspaces.ts';

const names = process.argv.slice(2);
const queue = workspaceFolders().filter((folder) => !names.length || names.includes(path.basename(folder)));
const unknown = names.filter((name) => !queue.some((folder) => path.basename(folder) === name));
if (unknown.length) {
  console.error(`No workspace is called ${unknown.join(' or ')}. Name a folder in apps/ or packages/, such as cli.`);
  process.exit(2);
}

/** No test may reach a real model, whatever the shell or the checkout's .env holds. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(ANTHROPIC|OPENAI|GEMINI|GOOGLE|AWS)_/.test(name)),
);
const totals = { pass: 0, fail: 0, skip: 0 };
const running = new Set<string>();
const PROGRESS_INTERVAL_MS = 15_000;

async function testWorkspace(folder: string): Promise<void> {
  const started = performance.now();
  running.add(folder);
  const child = Bun.spawn([process.execPath, 'test', '--timeout=30000'], {
    cwd: path.join(ROOT, folder),
    env,
    stderr: 'pipe',
  });
  const [code, stdout, report] = await Promise.all([
    child.exited,
    new Response(child.stdout).text(),
    new Response(child.stderr).text(),
  ]);
  running.delete(folder);
  const count = (kind: keyof typeof totals): number =>
    Number(new RegExp(`^ *(\\d+) ${kind}$`, 'm').exec(report)?.[1] ?? 0);
  totals.pass += count('pass');
  totals.skip += count('skip');
  totals.fail += Math.max(count('fail'), code === 0 ? 0 : 1);
  if (code !== 0) console.log(stdout, report.replace(/^\(pass\).*\n/gm, ''));
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  console.log(`${code === 0 ? 'ok  ' : 'FAIL'} ${folder}: ${count('pass')} tests in ${seconds} s`);
}

async function drainQueue(): Promise<void> {
  for (let folder = queue.shift(); folder; folder = queue.shift()) await testWorkspace(folder);
}

setInterval(() => {
  console.log(`...  ${totals.pass} passed; running ${[...running].join(' and ')}; ${queue.length} waiting`);
}, PROGRESS_INTERVAL_MS);
await Promise.all(Array.from({ length: Math.min(os.availableParallelism(), 4) }, drainQueue));
if (!(await hasSandbox())) console.log("The sandbox's tests were skipped. `bun run cli doctor` says what is missing.");
console.log(`${totals.pass} passed, ${totals.fail} failed, ${totals.skip} skipped`);
process.exit(totals.fail ? 1 : 0);
