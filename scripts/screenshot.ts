// Regenerates docs/screen.svg from the real screen: `bun scripts/screenshot.ts [OUTFILE]`.
// Only the model's replies are scripted. The tools really run.

import fs from 'node:fs';
import path from 'node:path';
import { createWorkspace, startModelServer, toolUse } from '@helve/testkit';
import { KEYS, Pty } from '../apps/cli/test/support/pty.ts';
import { ROOT } from './packages/workspaces.ts';
import { toSvg } from './screenshot/svg.ts';

const outfile = path.resolve(process.argv[2] ?? path.join(ROOT, 'docs/screen.svg'));

const FILES = {
  'src/total.js': `export function total(items, discount) {
  const sum = items.reduce((all, item) => all + item.cents, 0);
  return Math.floor(sum * (1 - discount));
}
`,
  'check.js': `import { total } from './src/total.js';
const cents = total([{ cents: 1995 }], 0.15);
console.log(cents === 1696 ? 'ok' : 'not ok', '- rounds a discount to the nearest cent');
`,
  'package.json': '{ "type": "module" }\n',
};

const REPLIES = [
  [toolUse('Grep', { pattern: 'discount', path: 'src' }), toolUse('Read', { file_path: 'src/total.js' })],
  [
    '`total` rounds **down**, so a discounted order can lose a cent.',
    toolUse('Edit', { file_path: 'src/total.js', old_string: 'Math.floor', new_string: 'Math.round' }),
    toolUse('Bash', { command: 'bun check.js' }),
  ],
  [toolUse('GitCommit', { message: 'Round totals to the nearest cent', files: ['src/total.js'] })],
];

using workspace = createWorkspace({ files: FILES, git: true });
using server = await startModelServer({ respond: (exchange) => exchange.reply(REPLIES.shift()) });
workspace.sh('git branch -m main && git config user.name Example && git config user.email dev@example.com');
// Moving the project under the home folder gives it the same displayed path on every run.
const cwd = path.join(workspace.home, 'shop');
fs.renameSync(workspace.dir, cwd);

const env = { ...workspace.env, ANTHROPIC_API_KEY: 'dummy-key-for-loopback', ANTHROPIC_BASE_URL: server.url };
const flags = ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash(bun *)'];
const argv = [process.execPath, '--no-env-file', path.join(ROOT, 'apps/cli/src/main.ts'), ...flags];
await using helve = new Pty(argv, { cwd, env, columns: 80, rows: 50 });
await helve.waitFor('% context');
helve.type('Discounted totals are a cent short. Fix it and commit.', KEYS.enter);
await helve.waitForQuestion();
await Bun.write(outfile, toSvg(helve.emulator, 'Helve fixes a bug, runs a check, and asks before it commits'));
console.log(`Wrote ${outfile}`);
