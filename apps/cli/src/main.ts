#!/usr/bin/env -S bun --no-env-file --config=/dev/null --no-install
import { Failure } from './agent/errors.ts';
import { runProgram } from './commands/program.ts';
import { warn } from './frontends/print.ts';
import { exit, handleSignals } from './setup/shutdown.ts';

function report(error: unknown): number {
  const isExpected = error instanceof Failure;
  warn(isExpected ? error.message : `Unexpected failure: ${(error instanceof Error && error.stack) || error}`);
  return isExpected ? error.exitCode : 1;
}

/** `bun run cli` puts the checkout's programs first on PATH, where its `tsc` would stand in for the project's. */
function leaveCheckout({ npm_package_name, npm_config_local_prefix: checkout, PATH = '' } = process.env): void {
  if (npm_package_name !== 'helve-monorepo') return;
  const folders = PATH.split(':').filter((folder) => folder !== `${checkout}/node_modules/.bin`);
  process.env.PATH = folders.join(':');
}

leaveCheckout();
handleSignals();
await exit(await runProgram(process.argv.slice(2)).catch(report));
