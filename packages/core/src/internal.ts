// Shared by Helve's own packages, which are released together. Unlike the main entry, it may change in any release.
export { boundText, headOf, OUTPUT_LIMIT, tailOf } from './bound.ts';
export { withoutCredentials } from './credentials.ts';
export { codeOf, isToolError, messageOf } from './errors.ts';
export type * from './guard.ts';
export { countThatFit, listedPath, UNREADABLE_NOTICE } from './listing.ts';
export { Registry } from './registry.ts';
export type { ImageType, ToolReturn } from './result.ts';
export { isTool } from './tool.ts';
