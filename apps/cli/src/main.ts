#!/usr/bin/env -S bun --no-env-file --config=/dev/null --no-install
import { runProgram } from './commands/program.ts';
import { Failure } from './errors.ts';
import { warn } from './print.ts';
import { exit, handleSignals } from './shutdown.ts';

function report(error: unknown): number {
  const isExpected = error instanceof Failure;
  warn(isExpected ? error.message : `Unexpected failure: ${(error instanceof Error && error.stack) || error}`);
  return isExpected ? error.exitCode : 1;
}

handleSignals();
await exit(await runProgram(process.argv.slice(2)).catch(report));
