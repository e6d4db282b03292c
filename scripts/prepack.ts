// Each package's `prepack`: builds the package in the current folder.
import { compile } from './packages/compile.ts';
import { main } from './packages/run.ts';
import { selectWorkspaces } from './packages/workspaces.ts';

await main(() => compile(selectWorkspaces([process.cwd()])));
