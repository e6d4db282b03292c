// Shared by Helve's own packages, which are released together. Unlike the main entry, it may change in any release.
export { boundText, headOf, OUTPUT_LIMIT, tailOf } from './bound.ts';
export { type Environment, withoutCredentials } from './environment.ts';
export { attempt, codeOf, isToolError, messageOf } from './errors.ts';
export type * from './guard.ts';
export { isObject, parseJson } from './json.ts';
export { IMAGE_LIMITS, LONGEST_TIMER_MS } from './limits.ts';
export { countThatFit, listedPath, UNREADABLE_NOTICE } from './listing.ts';
export { isWithin, ownFolder, pathFrom } from './paths.ts';
export { parseProcStat } from './proc-stat.ts';
export { Registry } from './registry.ts';

export { isTool, TOOL_NAME } from './tool.ts';
export { abridge, count, quoteIfUnprintable } from './wording.ts';
