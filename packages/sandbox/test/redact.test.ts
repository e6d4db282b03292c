import { expect, test } from 'bun:test';
import { withoutSecrets } from '../src/settings-files/redact.ts';

/** In each sample, a line that starts with `-|` is dropped, and `before ==> after` is rewritten. */
const SAMPLES = {
  '.npmrc': `
registry=https://me:hunter2@npm.example.com/all/ ==> registry=https://npm.example.com/all/
@a:registry=https://me:p@ss/word@npm.example.com/@a/ ==> @a:registry=https://npm.example.com/@a/
@auth0:registry = "https://npm.example.com/4fJk29dLq8Zx71mNb3/org?t=1" ==> @auth0:registry = "https://npm.example.com/REDACTED/org"
ignore-scripts=true ; token was hunter2 ==> ignore-scripts=true
always-auth=true
min-release-age=7
save-prefix=~
public-hoist-pattern[]=*eslint*
cafile=/etc/ssl/company-root-2024-bundle.pem
noproxy=localhost,.example.com
//npm.example.com/:_authToken=\${NPM_TOKEN}
-|//npm.example.com/:_authToken=npm_hunter2
-|//npm.example.com/:_password="aHVudGVyMg=="
-|_auth = aHVudGVyMg==
-|otp=123456
-|# //npm.example.com/:_authToken=hunter2
-|unknown-setting=hunter2
-|key="-----BEGIN PRIVATE KEY-----
-|MIIEvQIBADANBg==
-|hunter2`,
  '.yarnrc': `
registry "https://npm.example.com"
--install.ignore-scripts true
-|"//npm.example.com/:_authToken" "hunter2"`,
  '.yarnrc.yml': `
enableScripts: false
npmScopes:
  company:
    npmRegistryServer: "https://npm.example.com"
-|    npmAuthToken: hunter2
-|npmRegistries:
-|  //npm.example.com:
-|    npmAuthIdent: "me:hunter2"
-|npmAuthToken: >-
-|  name: hunter2
nodeLinker: node-modules`,
  '.bunfig.toml': `
[install]
registry = { url = "https://npm.example.com", token = "hunter2" } ==> registry = {url = "https://npm.example.com"}
[install.scopes]
"@company" = "https://me:hunter2@npm.example.com/" ==> "@company" = "https://npm.example.com/"`,
  'pip.conf': `
[global]
extra-index-url =
    https://me:hunter2@a.example.com/simple ==>     https://a.example.com/simple
    https://b.example.com/simple
trusted-host = a.example.com:8080
require-virtualenv = true`,
  '.pypirc': `
[distutils]
index-servers =
    company
[company]
repository: https://pypi.example.com/
-|username = __token__
-|password = pypi-hunter2
-|    hunter2`,
  'uv.toml': `
extra-index-url = ["https://t@a.example.com", "https://b.example.com"] ==> extra-index-url = ["https://a.example.com", "https://b.example.com"]
[[index]]
name = "company"
default = true`,
  '.bundle/config': `
-|---
BUNDLE_PATH: "vendor/bundle"
-|BUNDLE_GEMS__EXAMPLE__COM: "me:hunter2"
-|BUNDLE_GEMS__EXAMPLE__HOST: "me:hunter2"`,
};

test.each(Object.entries(SAMPLES))('%s keeps its settings and loses its secrets', (_, sample) => {
  const lines = sample.trim().split('\n');
  const input = lines.map((line) => line.replace(/^-\|| ==> .*/g, ''));
  const expected = lines.filter((line) => !line.startsWith('-|')).map((line) => `${line.replace(/.* ==> /, '')}\n`);
  for (const ending of ['\n', '\r\n']) expect(withoutSecrets(input.join(ending))).toBe(expected.join(''));
});

test('a value that spans lines is treated as one', () => {
  const text = 'find-links = [\n  "https://t@a.example.com", # old\n]\ntoken = """\nname = hunter2\n"""\n';
  expect(withoutSecrets(text)).toBe('find-links = ["https://a.example.com"]\n');
});
