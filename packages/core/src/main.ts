export type * from './changes.ts';
export type { Ask, PlanDecision, Question, ToolContext } from './context.ts';
export { type Effect, effect, type Placement } from './effect.ts';
export { isToolError, messageOf, ToolError } from './errors.ts';
export { IMAGE_LIMITS } from './limits.ts';
export type * from './machine/fetch.ts';
export type * from './machine/files.ts';
export type * from './machine/processes.ts';
export type * from './machine/search.ts';
export { relativeIfInside } from './paths.ts';
export { assertNoPlaceholder } from './placeholders.ts';
export {
  type ContentPart,
  type ImageType,
  type Preview,
  type Progress,
  type ToolResult,
  type ToolReturn,
  textOf,
  type Validation,
} from './result.ts';
export type { InputJsonSchema } from './schema.ts';
export { buildTool, type Tool, type ToolDefinition } from './tool.ts';
export { countThatFit, firstChars, lastChars, OUTPUT_LIMIT, truncateMiddle } from './truncate.ts';
export type { Approval, ApprovalRequest, SuggestedRule, User } from './user.ts';
export { limitList, pluralize, quoteIfUnprintable } from './wording.ts';
