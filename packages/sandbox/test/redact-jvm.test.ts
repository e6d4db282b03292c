// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Maven's references to variables
import { expect, test } from 'bun:test';
import { redactMavenXml, redactProperties } from '../src/settings-files/redact-jvm.ts';

test.each([
  [
    '<server><id>a</id><password>\n s3\n</password></server>',
    '<server><id>a</id><password>REDACTED</password></server>',
  ],
  ['<passphrase><![CDATA[a<b]]></passphrase>', '<passphrase>REDACTED</passphrase>'],
  [
    '<sonar.token>s3</sonar.token><master>{s3}</master>',
    '<sonar.token>REDACTED</sonar.token><master>REDACTED</master>',
  ],
  ['<name>Authorization</name><value>Bearer s3</value>', '<name>Authorization</name><value>REDACTED</value>'],
  ['<url>https://me:s3@example.com/m2</url><!-- was s3 -->', '<url>https://example.com/m2</url>'],
])('Maven: %j', (text, expected) => {
  expect(redactMavenXml(text)).toBe(expected);
});

test("Maven's other settings are unchanged", () => {
  const text = '<password>${env.TOKEN}</password><mirrorOf>*</mirrorOf><password/><value>ci</value>';
  expect(redactMavenXml(text)).toBe(text);
});

test("Gradle's properties all stay defined, without their secrets", () => {
  const lines = [
    ['org.gradle.jvmargs=-Xmx4g -Dhttp.proxyPassword=s3', 'org.gradle.jvmargs=-Xmx4g -Dhttp.proxyPassword=REDACTED'],
    ['# was s3\r\nrepoPassword = s3', 'repoPassword = REDACTED'],
    ['SIGNING_KEY=s3\\\r\n  s3', 'SIGNING_KEY=REDACTED'],
    ['gpr.key: s3', 'gpr.key: REDACTED'],
    ['repoUrl=https://me:s3@example.com', 'repoUrl=https://example.com'],
    ['author=Someone', 'author=Someone'],
    ['useToken=false', 'useToken=false'],
  ];
  const column = (at) => lines.map((line) => line[at]).join('\r\n');
  expect(redactProperties(column(0))).toBe(column(1));
});
