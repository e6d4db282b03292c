// Checks what users get: the tarballs, the git install and the binary, each outside the checkout.
import path from 'node:path';
import { messageOf } from '@helve/core';
import { buildBinary, checkMainJob, checkNewTool, checkTutorial, installFromGit } from './packages/checks/agent.ts';
import {
  checkImports,
  checkMainEntries,
  checkManifests,
  checkReadme,
  checkTypes,
  installProject,
} from './packages/checks/libraries.ts';
import { checkPublishing } from './packages/checks/publishing.ts';
import { createSite } from './packages/checks/site.ts';
import { main, scratchFolder } from './packages/run.ts';
import { pack } from './packages/tarballs.ts';
import { publicWorkspaces } from './packages/workspaces.ts';

/** What the examples and the optional entries import besides Helve. */
const COMPANIONS = [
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
  const site = await createSite(scratch.path);
  const tarballs = await pack(publicWorkspaces(), site.folder('tarballs'));
  const libraries = tarballs.filter(({ exports }) => '.' in exports);
  const names = libraries.map(({ name }) => name);
  const bare = await installProject(site, 'bare', names, tarballs);
  const full = await installProject(site, 'full', [...names, ...COMPANIONS], tarballs);

  const checkLibraries = async (): Promise<void> => {
    await check('publint is clean', () => checkManifests(tarballs));
    await check('each package declares what it imports', () => checkImports(bare, libraries));
    await check('main entries load without Ink or React', () => checkMainEntries(site, bare, libraries));
    await check('a consumer type-checks', () => checkTypes(site, full, libraries));
    for (const name of names)
      await check(`${name}'s example runs under Bun and Node`, () => checkReadme(site, full, name));
    await check('publishing goes in dependency order', () => checkPublishing(site));
  };
  const checkCommand = async (): Promise<void> => {
    await check('helve works from its tarballs', async () => {
      const helve = path.join(await installProject(site, 'agent', ['helve'], tarballs), 'node_modules/.bin/helve');
      await checkMainJob(helve);
      await checkNewTool(site, helve, 'from-tarballs');
    });
    await check('helve works from a git URL', async () => {
      const helve = await installFromGit(site);
      await checkMainJob(helve);
      await checkNewTool(site, helve, 'from-git');
    });
    await check('helve works as a copied binary, and so does the tutorial', async () => {
      const helve = await buildBinary(site);
      await checkMainJob(helve);
      await checkNewTool(site, helve, 'from-binary');
      await checkTutorial(site, helve);
    });
  };
  await Promise.all([checkLibraries(), checkCommand()]);
});
