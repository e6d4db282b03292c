import { describe, expect, setDefaultTimeout, test } from 'bun:test';
import { findSecrets } from '../src/secrets/detect.ts';
import { isEnvFile } from '../src/secrets/rules.ts';
import { approver, privateKey, repository, TOKEN } from './support.ts';

setDefaultTimeout(60_000);

/** In these tables `PW` stands for the word, so that the tables themselves hold no password. */
const expandPassword = (text) =>
  text.replaceAll('PW', 'PASSWORD').replaceAll('pw', 'password').replaceAll('Pw', 'Password');
const RANDOM = 'Zq8x3Lm0Vb7Tn4Ks9Rw2';

describe('finds', () => {
  test.each([
    ['a.js', `const t = '${TOKEN}'; // secretlint-disable-line`],
    ['a.js', `// secretlint-disable\n${TOKEN}`],
    ['id', privateKey()],
    ['id', privateKey('k', 'ENCRYPTED ').replaceAll('\n', '\r\n')],
    ['account.json', JSON.stringify({ private_key: privateKey('k', '') })],
    ['a.py', `key = "${['AKIA', 'Q3ZR7TLM4XW2B6VN'].join('')}"`],
    ['a.py', `key = "${['AIza', RANDOM, RANDOM.slice(5)].join('')}"`],
    ['a.py', 'pw = "hunter2"'],
    ['a.py', "config['pw'] = 'SuperSecret123!'"],
    ['a.ts', 'const dbPw: string = `correcthorse`;'],
    ['a.go', 'pw := "Pw123"'],
    ['a.php', "'pw' => 'Tr0ub4dor&3',"],
    ['a.json', '{"pw":"s3cr3t-value"}'],
    ['compose.yml', '  DB_PW: s3cr3t-value # production'],
    ['', 'Add the login\n\nThe pw: hunter2'],
    ['run.sh', 'export DB_PW=s3cr3t-value'],
    ['a.js', `const apiKey = '${RANDOM}';`],
    ['a.js', `connect('${['postgres://app', `${RANDOM}@db.internal:5432/app`].join(':')}')`],
    ['a.py', 'DB_PW = "supersecretpw"'],
    ['a.py', 'pw = "correct horse battery staple"'],
    ['a.py', 'pw = b"hunter2"'],
    ['a.py', 'pw: Optional[str] = """hunter2"""'],
    ['a.rs', 'let pw: &str = "hunter2";'],
    ['a.js', `const dbPass = '${RANDOM}';`],
    ['A.java', 'source.setPw("hunter2");'],
    ['settings.xml', '<pw>hunter2</pw>'],
    ['a.json', '"Server=db;User Id=app;Pw=hunter2;"'],
    ['a.sh', `curl -H 'Authorization: Bearer ${RANDOM}${RANDOM}'`],
    ['a.py', `Client('sk-${RANDOM}${RANDOM}')`],
    ['long.txt', `${'x '.repeat(131_065)}${TOKEN}`],
  ])('case %# in %s', async (path, text) => {
    expect(await findSecrets(expandPassword(text), path)).toHaveLength(1);
  });
});

describe('passes', () => {
  test.each([
    ['a.js', 'const pw = process.env.DB_PW;'],
    ['a.js', 'function check(pw) { return hash(pw) === user.pwHash; }'],
    ['a.js', "if (typeof pw === 'string' || pw == 'undefined') throw new Error('Pw is required');"],
    ['a.js', "const labels = { pw: 'Pw', confirmPw: 'Confirm your pw', newPw: 'Contraseña' };"],
    ['a.js', "const RESET_PW = 'auth/RESET_PW', SET_PW = 'SET_PW', rules = { pw: 'required' };"],
    ['a.jsx', `<input type={show ? 'pw' : 'search'} autoComplete="current-pw" />`],
    ['a.js', "const pwLabel = 'something', pw = '', routes = { forgotPw: '/forgot-pw' };"],
    ['a.py', 'login(pw=pw_from_user)\npw = getpass("Pw: ")\npw: Optional[str] = None'],
    ['a.js', "const token = 'identifier', nextToken = 'punctuation.definition';"],
    ['a.js', "if (pem.startsWith('-----BEGIN PRIVATE KEY-----')) {\n  return parse(pem);\n}"],
    ['ci.yml', 'pw: $' + '{{ secrets.PW }}\nPOSTGRES_PW: postgres\npw: !vault abcdef\npw: $DB_PASS'],
    ['package.json', '{ "reset-pw": "13.1.0", "auth-token": "~5.0.2-beta.20240101" }'],
    ['a.js', "const errors = { pw: 'must have a digit', oldPw: 'does not match', newPw: 'Pick something long' };"],
    ['a.js', "const pass = 'second', bypass = 'level2cache', pwd = '/home/test1/app';"],
    [
      'a.md',
      'Send `Authorization: Bearer YOUR_ACCESS_TOKEN_GOES_HERE`, and use the class sk-circle-bounce-delay-1200-ms-in-out.',
    ],
    ['', 'Fix forgotten pw: redirect'],
    ['.env.example', 'DB_PW=changeme\nAPI_KEY=your-key-here\nPW=<pw>'],
    ['README.md', 'Set `pw = "********"`. The id looks like AKIAIOSFODNN7EXAMPLE.'],
  ])('case %# in %s', async (path, text) => {
    expect(await findSecrets(expandPassword(text), path)).toEqual([]);
  });
});

test('distinguishes environment files from their templates', () => {
  const files = ['.env', 'app/.env.local', 'prod.env'];
  expect([...files, '.env.example', 'sample.env', '.envrc', 'env.ts', '.env/lib.py'].filter(isEnvFile)).toEqual(files);
});

test('names the file and line, however the secret is hidden from diffs', async () => {
  await using repo = repository({ files: { '.gitattributes': '*.js -diff\n' } });
  repo.write('hidden.js', `one\ntwo\n${TOKEN}\n`);
  repo.write('wide.txt', Buffer.from(`\ufeffone\n${TOKEN}`, 'utf16le'));
  const text = await repo.refusal({ files: ['.'], message: `Add the client\n\nUse ${TOKEN}` });
  expect(text).toMatch(/line 3 of the message: .*\n {2}hidden.js:3: a token or key for github\n {2}wide.txt:2/);
  expect(text).not.toContain(TOKEN);
});

test('scans what is staged, not what is on disk', async () => {
  await using repo = repository();
  repo.sh(`echo ${TOKEN} > a.txt; git add a.txt; echo clean > a.txt`);
  expect(await repo.refusal()).toContain('a.txt:1');
  await repo.commit({ files: ['a.txt'] });
});

test('a secret may be kept, moved or removed, and the preview never shows it', async () => {
  const files = { kept: `${TOKEN}\n`, moved: privateKey(), removed: `x\n${TOKEN}\n`, '.env': 'PLAIN=value\n' };
  await using repo = repository({ files, permissions: {} });
  repo.sh('echo more >> kept; mv moved elsewhere; echo x > removed; rm .env');
  const user = approver();
  await repo.commit({ files: ['.'] }, user);
  expect(user.requests[0].kind).toBe('call');
  expect(JSON.stringify(user.requests)).not.toMatch(new RegExp(`${TOKEN}|PLAIN`));
});

test('the preview hides nothing in ordinary code', async () => {
  await using repo = repository({ files: { 'app.yml': expandPassword('pw: hunter2\n') }, permissions: {} });
  repo.write('app.yml', '');
  repo.write('user.js', expandPassword('save({\n  pw: argon2Hash,\n});\n'));
  const user = approver();
  await repo.commit({ files: ['.'] }, user);
  expect(user.requests[0].preview.data.diff).toMatch(/-password: \[secret hidden\].*: argon2Hash,/s);
});

test('a merge may bring what the other branch already has', async () => {
  await using repo = repository();
  repo.sh(`git switch -qc side; echo ${TOKEN} > theirs; git add .; git commit -qm Side; git switch -q work`);
  repo.sh(`git merge -q --no-ff --no-commit side; echo ${TOKEN} > ours; git add ours`);
  expect(await repo.refusal()).toMatch(/unwanted:\n {2}ours:1.*\nTake/);
});

test('only the user can override a finding, and the secret is not shown', async () => {
  await using repo = repository({ files: { id: privateKey() } });
  repo.write('id', privateKey().replaceAll('k5Zq', 'n5Zq'));
  repo.runtime.mode = 'bypassPermissions';
  expect(await repo.refusal({ files: ['id'] })).toContain('id:1: a private key');
  repo.runtime.mode = 'default';
  const user = approver();
  await repo.commit({ files: ['id'], message: `Replace the key\n\n${TOKEN}` }, user);
  const [{ kind, preview, suggestions }] = user.requests;
  expect([kind, suggestions]).toEqual(['override', []]);
  expect(preview.data.diff).toContain('+[secret hidden]');
  expect(JSON.stringify(preview)).not.toMatch(/n5Zq|ghp_/);
});

test('refuses .env, ignored and oversized files, however they were staged', async () => {
  await using repo = repository({ files: { '.gitignore': '*.log\n' }, settings: { maxFileBytes: 100 } });
  repo.sh('echo A=1 > .env; echo x > named.log; echo x > forced.log; git add -f forced.log; seq 100 > large');
  expect(await repo.refusal({ files: ['.env', 'large', 'named.log'] })).toMatch(
    /\.env: an environment file\n {2}large: too large.*\n {2}named.log: a file that git is told to ignore/,
  );
  expect(await repo.refusal()).toContain('forced.log');
  await repo.commit({ files: ['named.log'] }, approver());
  repo.write('named.log', 'tracked now\n');
  await repo.commit({ files: ['named.log'] });
});
