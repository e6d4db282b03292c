// Checks the analysis against real bash: every command that bash runs must be listed, unless the line is reported as
// hiding commands.
import { expect, test } from 'bun:test';
import { spawnSync } from 'node:child_process';
import * as fc from 'fast-check';
import { withGlobMatches } from '../src/command/args.ts';
import { listSteps } from '../src/shell/analyse.ts';
import { commands, createProject } from './support.ts';

const STUBS = ['aa', 'bb'];
const workspace = createProject({ 'f1.txt': '', 'f2.txt': '', 'sub/g.txt': '', 'sub/deep/h.txt': '' });
const log = workspace.path('../log');
for (const name of STUBS) {
  const script = `#!/bin/sh\nline="${name}\x1f$(pwd -P)"; for arg; do line="$line\x1f$arg"; done; printf '%s\x1e' "$line" >> ${log}\n`;
  workspace.write(`../bin/${name}`, `${script}[ ${name} = aa ]\n`, 0o755);
}
const env = { ...workspace.env, PATH: `${workspace.path('../bin')}:${workspace.env.PATH}`, TMPDIR: workspace.tempDir };
const single = (text) => `'${text.replaceAll("'", "'\\''")}'`;

const WORDS = commands`
  x
  ''
  "a b"
  a\ b
  'a;bb'
  a#b
  \$x
  $'a\tb'
  $v
  "$v"
  $\{v}z
  $\{v%.txt}
  "$\{v##*t}"
  $\{PWD#*/}
  $\{PWD%%o*}
  *.txt
  "*".txt
  f[1-2].t?t
  */
  sub/*/*
  {a,b}c
  {1..3}
  {a,"b c",{d,e}}
  {a}
  ~/x
  "~"
  $PWD
  $(echo p q)
  "$(pwd)"
  $((1+2))
  $(basename sub/g.txt .txt)
  $(dirname sub/deep/)
  2>&1
  </dev/null
`;
const NAMES = ['aa', 'bb', '"aa"', 'b\\b', "a''a", '{aa,z}', '$c', 'W=1 aa'];
const CHANGES = [
  'v=1',
  "v='p q'",
  "v='*.txt'",
  'v=',
  'c=bb',
  'export v=2',
  'unset v',
  'read v <<< r',
  'cd sub',
  'cd deep',
  'cd ..',
  'cd -',
  'cd none',
  'pushd sub',
  'popd',
  'true',
  'false',
  'exit',
  'break',
  'continue',
];
const WRAPPERS = [
  'env',
  'env -u Z Y=1',
  'timeout 9',
  'nice -n 1',
  'command',
  'nohup',
  'time',
  '!',
  'echo i | xargs',
  'echo i | xargs -n 1',
];
const PAIRS = [
  ...[';', '\n', '&&', '||', '|'].map((operator) => (a, b) => `${a} ${operator} ${b}`),
  (a, b) => `{ ${a}; } & wait; ${b}`,
  (a, b) => `if ${a}; then ${b}; else aa else; fi`,
  (a, b) => `( ${a} ); ${b}`,
  (a, b) => `for v in 1 *.txt; do ${a}; done; ${b}`,
  (a, b) => `for i in 1 2; do ${a}; ${b}; done`,
  (a, b) => `while ${a}; do ${b}; break; done`.replaceAll('continue', 'true'),
  (a, b) => `case x in x) ${a};& y) ${b};; esac`,
  (a, b) => `eval ${single(a)}; ${b}`,
  (a, b) => `${a}; bash -c ${single(b)}`,
  (a, b) => `${a}; aa "$( ${b} )"`,
  (a, b) => `${a}; : \${none:-$( ${b} )}`,
  (a, b) => `${a}; cat <( ${b} )`,
  (a, b) => `${a}; { cat <<END\n$( ${b.replaceAll('END', 'FIN')} )\nEND\n}`,
  (a, b) => `${a}; echo ${single(b)} | bash`,
  (a, b) => `f() { ${a}; }; f; ${b}`,
  (a, b) => `trap ${single(a)} EXIT; ${b}`,
  (a, b) => `${a}; find . -maxdepth 0 -exec bash -c ${single(b)} \\;`,
];

const words = fc.array(fc.constantFrom(...WORDS), { maxLength: 3 }).map((list) => list.join(' '));
const { line } = fc.letrec((tie) => ({
  line: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      fc.tuple(fc.constantFrom(...NAMES), words).map((parts) => parts.join(' ')),
      fc.tuple(fc.constantFrom(...WRAPPERS), fc.constantFrom(...STUBS), words).map((parts) => parts.join(' ')),
      fc.constantFrom(...CHANGES),
    ),
    {
      weight: 4,
      arbitrary: fc.tuple(fc.constantFrom(...PAIRS), tie('line'), tie('line')).map(([join, a, b]) => join(a, b)),
    },
  ),
}));

/**
 * Whether the step matches this run: its program, its folder if known, and its arguments up to the first computed one.
 */
function accountsFor(step, [name, cwd, ...args]) {
  if (step.kind !== 'command' || (step.cwd !== undefined && step.cwd !== cwd)) return false;
  const listed = withGlobMatches(step.args);
  const end = listed.findIndex((arg) => arg.computed);
  const known = (end < 0 ? listed : listed.slice(0, end)).map(({ text }) => text);
  return Bun.deepEquals(known, [name, ...args].slice(0, end < 0 ? undefined : end));
}

test('every program that bash runs was listed, with its folder and arguments', async () => {
  const numRuns = Number(process.env.RUNS ?? 250);
  let checked = 0;
  const property = fc.property(line, (text) => {
    workspace.write(log, '');
    const steps = listSteps(text, { ...workspace, cwd: workspace.dir });
    if (steps.some((step) => step.hidesCommands)) return;
    spawnSync('bash', ['-c', text], {
      cwd: workspace.dir,
      env,
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: 5000,
      killSignal: 'SIGKILL',
    });
    const runs = workspace
      .read(log)
      .split('\x1e')
      .filter(Boolean)
      .map((run) => run.split('\x1f'));
    checked += runs.length;
    expect(runs.filter((run) => !steps.some((step) => accountsFor(step, run)))).toEqual([]);
  });
  await fc.assert(property, { seed: 3, numRuns });
  expect(checked).toBeGreaterThan(numRuns);
}, 120_000);
