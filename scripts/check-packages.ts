// Checks what users get: the tarballs, the git install and the binary, each outside the checkout.
import assert from 'node:assert/strict';
import path from 'node:path';
import { messageOf } from '@helve/core';
import { createCleanEnvironment } from './packages/checks/clean-environment.ts';
import { buildBinary, checkEmbedding, checkRepair, installFromGit } from './packages/checks/cli.ts';
import {
  checkFootprint,
  checkImports,
  checkLibraryTypes,
  checkMainEntries,
  checkManifests,
  checkReadme,
  checkView,
  installProject,
} from './packages/checks/libraries.ts';
import { checkNewTool, checkNewToolWithNpm, checkTutorial, tarballIn } from './packages/checks/new-tool.ts';
import { checkPublishing } from './packages/checks/publishing.ts';
import { main, scratchFolder } from './packages/run.ts';
import { pack } from './packages/tarballs.ts';
import { isLibrary, publicWorkspaces } from './packages/workspaces.ts';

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
  const libraries = tarballs.filter(isLibrary);
  const names = libraries.map(({ name }) => name);
  const install = (project: string, packages: string[]): Promise<string> =>
    installProject(clean, project, packages, tarballs);
  const bare = await install('bare', names);
  const full = await install('full', [...names, ...THIRD_PARTY_PACKAGES]);

  /** Installs a generated tool from the tarball in its folder, and runs its README's example. */
  const checkPackedTool = async (folder: string): Promise<void> => {
    const tool = tarballIn(folder);
    const project = await installProject(clean, tool.name, ['@helve/runtime', tool.name], [...tarballs, tool]);
    for (const output of await checkReadme(clean, project, tool.name)) assert.match(output, /isError: false/);
  };
  const checkLibraries = async (): Promise<void> => {
    await check('publint is clean', () => checkManifests(tarballs));
    await check('each package declares what it imports', () => checkImports(bare, libraries));
    await check('main entries load without Ink or React', () => checkMainEntries(clean, bare, libraries));
    await check("the tools install no view's library, and nothing that refuses Node 20", async () => {
      checkFootprint(
        await install(
          'tools',
          names.filter((name) => /\/(runtime$|tool-)/.test(name)),
        ),
      );
    });
    await check('a view needs only its tool, Ink and React', async () => {
      await checkView(clean, await install('view', ['@helve/tool-file-edit', 'ink', 'react']));
    });
    await check('a consumer type-checks', () => checkLibraryTypes(clean, full, libraries));
    for (const name of names)
      await check(`${name}'s example runs under Bun and Node`, () => checkReadme(clean, full, name));
  };
  const checkInstalledCommand = async (): Promise<void> => {
    const project = await install('agent', ['helve', '@types/node', 'typescript']);
    const helve = path.join(project, 'node_modules/.bin/helve');
    await check('helve works from its tarballs', () => checkRepair(helve));
    await check('helve/agent type-checks and runs', () => checkEmbedding(clean, project));
    await check('a new tool installs, tests and packs with Bun and with npm', async () => {
      const folder = await checkNewTool(clean, helve, 'from-tarballs');
      await checkNewToolWithNpm(clean, folder);
      await checkPackedTool(folder);
    });
  };
  const checkCommandFromSources = async (): Promise<void> => {
    await check('helve works from a git URL', async () => {
      const helve = await installFromGit(clean);
      await checkRepair(helve);
      await checkNewTool(clean, helve, 'from-git');
    });
    await check('helve works as a copied binary, and so does the tutorial', async () => {
      const helve = await buildBinary(clean);
      await checkRepair(helve);
      await checkPackedTool(await checkTutorial(clean, helve));
    });
  };
  await Promise.all([
    checkLibraries(),
    checkInstalledCommand(),
    checkCommandFromSources(),
    check('publishing needs a login, and goes in dependency order', () => checkPublishing(clean)),
  ]);
});
