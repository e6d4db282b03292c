// Checks what users get: the tarballs, the git install and the binary, each outside the checkout.
import path from 'node:path';
import { messageOf } from '@helve/core';
import { createCleanEnvironment } from './packages/checks/clean-environment.ts';
import { buildBinary, checkNewTool, checkRepair, checkTutorial, installFromGit } from './packages/checks/cli.ts';
import {
  checkImports,
  checkMainEntries,
  checkManifests,
  checkReadme,
  checkTypes,
  installProject,
} from './packages/checks/libraries.ts';
import { checkPublishing } from './packages/checks/publishing.ts';
import { main, scratchFolder } from './packages/run.ts';
import { pack } from './packages/tarballs.ts';
import { publicWorkspaces } from './packages/workspaces.ts';

/** What the examples and the optional entries import besides Helve. */
const THIRD_PARTY_PACKAGES = [
  '@ai-sdk/anthropic',
  '@anthropic-ai/sdk',
  '@types/node',
  '@types/react',
  'ai',
  'ink',
  'react',
  'typescript',
  'zod',
];

async function check(claim: string, body: () => unknown): Promise<void> {
  try {
    await body();
    console.log(`ok    ${claim}`);
  } catch (error) {
    console.log(`FAIL  ${claim}\n${messageOf(error)}`);
    process.exitCode = 1;
  }
}

await main(async () => {
  using scratch = scratchFolder();
  const clean = await createCleanEnvironment(scratch.path);
  const tarballs = await pack(publicWorkspaces(), clean.folder('tarballs'));
  const libraries = tarballs.filter(({ exports }) => '.' in exports);
  const names = libraries.map(({ name }) => name);
  const bare = await installProject(clean, 'bare', names, tarballs);
  const full = await installProject(clean, 'full', [...names, ...THIRD_PARTY_PACKAGES], tarballs);

  const checkLibraries = async (): Promise<void> => {
    await check('publint is clean', () => checkManifests(tarballs));
    await check('each package declares what it imports', () => checkImports(bare, libraries));
    await check('main entries load without Ink or React', () => checkMainEntries(clean, bare, libraries));
    await check('a consumer type-checks', () => checkTypes(clean, full, libraries));
    for (const name of names)
      await check(`${name}'s example runs under Bun and Node`, () => checkReadme(clean, full, name));
    await check('publishing goes in dependency order', () => checkPublishing(clean));
  };
  const checkCommand = async (): Promise<void> => {
    await check('helve works from its tarballs', async () => {
      const helve = path.join(await installProject(clean, 'agent', ['helve'], tarballs), 'node_modules/.bin/helve');
      await checkRepair(helve);
      await checkNewTool(clean, helve, 'from-tarballs');
    });
    await check('helve works from a git URL', async () => {
      const helve = await installFromGit(clean);
      await checkRepair(helve);
      await checkNewTool(clean, helve, 'from-git');
    });
    await check('helve works as a copied binary, and so does the tutorial', async () => {
      const helve = await buildBinary(clean);
      await checkRepair(helve);
      await checkNewTool(clean, helve, 'from-binary');
      await checkTutorial(clean, helve);
    });
  };
  await Promise.all([checkLibraries(), checkCommand()]);
});
