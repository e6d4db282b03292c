#!/usr/bin/env -S bun --no-env-file --config=/dev/null --no-install
import { UserError } from './agent/errors.ts';
import { runProgram } from './commands/program.ts';
import { warn } from './frontends/print.ts';
import { exit, handleSignals } from './setup/shutdown.ts';
import { UsageError } from './setup/usage-error.ts';

function report(error: unknown): number {
  const isExpected = error instanceof UserError;
  warn(isExpected ? error.message : `Unexpected failure: ${(error instanceof Error && error.stack) || error}`);
  return error instanceof UsageError ? 2 : 1;
}

/** `bun run cli` puts the checkout's programs first on PATH, where its `tsc` would be used instead of the project's. */
function removeCheckoutFromPath(
  { npm_package_name, npm_config_local_prefix: checkout, PATH = '' } = process.env,
): void {
  if (npm_package_name !== 'helve-monorepo') return;
  const folders = PATH.split(':').filter((folder) => folder !== `${checkout}/node_modules/.bin`);
  process.env.PATH = folders.join(':');
}

if (process.platform === 'win32') {
  warn('Helve does not run on Windows itself. Run `wsl --install`, then install and start Helve inside WSL 2.');
  process.exit(1);
}
removeCheckoutFromPath();
handleSignals();
await exit(await runProgram(process.argv.slice(2)).catch(report));
