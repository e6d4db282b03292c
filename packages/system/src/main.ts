export { findBash, oldBashVersion } from './bash.ts';
export { endProcesses, findProcesses } from './descendants.ts';
export { type Environment, type VariableFilter, withoutCredentials } from './environment.ts';
export { attempt, codeOf } from './errors.ts';
export { type Execute, listTrackedFilesSync, runGit, runGitOrThrow } from './git.ts';
export { COMMAND_GRACE_PERIODS, gracePeriodScript } from './grace-periods.ts';
export { sha256 } from './hash.ts';
export { hasExited, isolatedBash, spawnHelper, stopHelper, unrefHelper, waitUntilReady } from './helper-process.ts';
export { isObject, parseJson } from './json.ts';
export { appendJsonLines, JsonLinesWriter, readJsonLines } from './json-lines.ts';
export { isLargeInteger, quoteLargeIntegers } from './large-integers.ts';
export { loadIconv } from './libraries.ts';
export { splitLoaderVariables } from './loader-variables.ts';
export { acquireLock, LockHeldError } from './lock.ts';
export { isRunning, processIdentity } from './process-identity.ts';
export { markShellScript, markVariables, newMark } from './process-mark.ts';
export {
  findTrustedProgram,
  findUtility,
  isExecutable,
  type ProgramSearch,
  programSearchFor,
  resolveWritableFolders,
  searchPath,
  trustedLocation,
} from './programs.ts';
export { replaceFile, rewriteFile } from './replace-file.ts';
export { findRepository, findRepositoryTop, type Repository, repositoryAt } from './repository.ts';
export { requireProgram, throwProgramNotFound } from './require-program.ts';
export { type StagedWrite, stageCreation, stageReplacement } from './staged-write.ts';
export { trackTemporaryFiles } from './temporary-files.ts';
export { decodeText, detectEncoding } from './text/decode.ts';
export { detectUnicodeForm, dropPartialCharacter, HEAD_SIZE, isBinary } from './text/head.ts';
export { LONGEST_TIMER_MS } from './timers.ts';
export { isOlderThan } from './versions.ts';
export { Watchdog } from './watchdog.ts';
export { helveFolder, toolStoresFolder } from './xdg.ts';
