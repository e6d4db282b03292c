export type { Ask, Question, ToolContext } from './context.ts';
export { type Effect, effect, type Placement } from './effect.ts';
export { ToolError } from './errors.ts';
export type * from './machine/files.ts';
export type * from './machine/processes.ts';
export type * from './machine/search.ts';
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
export type { Approval, ApprovalRequest, SuggestedRule, User } from './user.ts';
