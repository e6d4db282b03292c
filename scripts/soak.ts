// `bun run soak [CALLS] [SEED]`: one agent through mixed calls, subagents, steering, faults, and interrupts. It needs Linux.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { attempt } from '@helve/system';
import { createWorkspace, type Exchange, startModelServer, toolUse } from '@helve/testkit';
import * as fc from 'fast-check';
import { createAgent } from '../apps/cli/src/agent/main.ts';
import { descendantsOf } from './bench/processes.ts';

const [wanted = 5000, seed = 1] = process.argv.slice(2).map(Number);
const dice = (await fc.sample(fc.noBias(fc.nat(999_999)), { seed, numRuns: wanted * 40 })).values();
const roll = (sides: number): number => (dice.next().value ?? 0) % sides;
const file = (): string => `file-${roll(8)}.txt`;

/** Each entry has its weight first. */
function pick<Value>(table: [number, Value][]): Value {
  const tickets = table.flatMap(([weight, value]) => Array<Value>(weight).fill(value));
  return tickets[roll(tickets.length)] as Value;
}

const CALLS: [number, () => [string, unknown]][] = [
  [10, () => ['Read', { file_path: file() }]],
  [8, () => ['Edit', { file_path: file(), old_string: 'end', new_string: `${roll(99)} 😀 end` }]],
  [6, () => ['Write', { file_path: file(), content: `${roll(99)} end\n` }]],
  [3, () => ['Replace', { pattern: '1', replacement: '2', glob: '*.txt' }]],
  [4, () => ['Grep', { pattern: 'end', output_mode: 'content' }]],
  [3, () => ['Glob', { pattern: '*.txt' }]],
  [8, () => ['Bash', { command: `cat ${file()} | wc -c` }]],
  [8, () => ['Bash', { command: `echo end > ${file()}; rm -f ${file()}` }]],
  [1, () => ['Bash', { command: 'seq 100000' }]],
  [1, () => ['Bash', { command: "(trap '' TERM; setsid sleep 600) & sleep 600", timeout: 30 }]],
  [1, () => ['Bash', { command: 'sleep 0.01; echo done', run_in_background: true }]],
  [1, () => ['Job', { action: 'list' }]],
  [1, () => ['GitCommit', { message: 'Record the soak so far', files: ['.'] }]],
  [1, () => ['Bash', { cmd: 'wrong input' }]],
  [1, () => ['Teleport', {}]],
  [2, () => ['Agent', { description: 'Do a part', prompt: 'Do it.' }]],
  [1, () => ['Agent', { description: 'Look', prompt: 'Look.', subagent_type: 'Explore' }]],
];
const someCalls = (): ReturnType<typeof toolUse>[] =>
  Array.from({ length: 1 + roll(4) }, () => toolUse(...pick(CALLS)()));

let turn = new AbortController();
const REPLIES: [number, (exchange: Exchange) => unknown][] = [
  [80, (exchange) => exchange.reply(someCalls())],
  [6, (exchange) => exchange.reply('Done.')],
  [2, (exchange) => exchange.reply(someCalls(), { stopReason: 'max_tokens' })],
  [1, (exchange) => exchange.reply([])],
  [3, (exchange) => exchange.fail(429, 'rate_limit_error', 'Slow down', { 'retry-after': '0' })],
  [1, (exchange) => exchange.fail(400, 'invalid_request_error', 'prompt is too long')],
  [1, (exchange) => [exchange.write('Let me'), exchange.fail(529, 'overloaded_error', 'Overloaded')]],
  [1, (exchange) => [exchange.send(toolUse('Bash', { command: 'touch cut-call-ran' })), exchange.cut()]],
  [2, (exchange) => [exchange.write('Let me'), interruptSoon()]],
  [3, (exchange) => [exchange.reply([...someCalls(), toolUse('Bash', { command: 'sleep 600' })]), interruptSoon()]],
];

function interruptSoon(): void {
  const interrupted = turn;
  setTimeout(() => interrupted.abort(), roll(60));
}

/** A subagent answers sooner than the main agent, so that most of them end by themselves. */
function respond(exchange: Exchange): unknown {
  const { tools } = exchange.request;
  if (!tools) return exchange.reply('A summary.');
  const isSubagent = !tools.some(({ name }) => name === 'Agent');
  return isSubagent && roll(3) === 0 ? exchange.reply('Done.') : pick(REPLIES)(exchange);
}

using workspace = createWorkspace({ git: true, files: { 'file-0.txt': 'end\n' } });
using server = await startModelServer({ respond });
const temp = `${workspace.home}/tmp`;
fs.mkdirSync(temp);
for (const name of Object.keys(process.env)) delete process.env[name];
Object.assign(process.env, workspace.env, {
  TMPDIR: temp,
  XDG_DATA_HOME: `${workspace.home}/.local/share`,
});

const agent = createAgent({ cwd: workspace.dir, baseUrl: server.url, permissions: { defaultMode: 'auto' } });
agent.onNotice(console.log);
const held = (): { descriptors: number; processes: number } => ({
  descriptors: fs.readdirSync('/proc/self/fd').length,
  processes: descendantsOf(process.pid).length,
});

const tally: Record<string, number> = {};
const [steered, accountedFor]: [string[], string[]] = [[], []];
let early: ReturnType<typeof held> | undefined;
while ((tally.result ?? 0) < wanted) {
  turn = new AbortController();
  for await (const outer of agent.send('Go on.', { signal: turn.signal })) {
    const event = outer.type === 'subagent' ? outer.event : outer;
    const kind = event.type !== 'end' ? event.type : event === outer ? event.ending : 'subagents';
    tally[kind] = (tally[kind] ?? 0) + 1;
    if (event.type === 'result') assert.doesNotMatch(JSON.stringify(event.result.content), /failed unexpectedly/);
    if (event.type === 'steering') accountedFor.push(event.text);
    if (event.type === 'end') accountedFor.push(...(event.undelivered ?? []));
    const text = `Steering ${steered.length}.`;
    if (roll(100) === 0 && agent.steer(text)) steered.push(text);
  }
  if ((tally.result ?? 0) > wanted / 5) early ??= held();
}
await Bun.sleep(500);
const late = held();
await agent.close();

const { call, result, retry, interrupted, compacting, subagents, steering } = tally;
console.log({
  call,
  retry,
  interrupted,
  compacting,
  subagents,
  steering,
  early,
  late,
  megabytes: Math.round(process.memoryUsage.rss() / 2 ** 20),
});
/** A sandbox that is being replaced holds a few of each for a moment. */
const SLACK = 12;
assert.deepEqual(server.faults, [], 'every request is valid');
assert.equal(result, call, 'every call has one result');
assert.deepEqual(accountedFor, steered, 'every steering message is delivered or returned, once and in order');
assert.ok(!workspace.exists('cut-call-ran'), 'no call of a broken reply ran');
assert.ok(
  early && late.descriptors <= early.descriptors + SLACK && late.processes <= early.processes + SLACK,
  'nothing piles up',
);
const left = descendantsOf(process.pid).map(
  (pid) => attempt(() => fs.readFileSync(`/proc/${pid}/stat`, 'utf8')) ?? pid,
);
assert.deepEqual([left, fs.readdirSync(temp)], [[], []], 'no process or temporary file is left');
