export type { Question, ToolContext } from './context.ts';
export { type Effect, effect } from './effect.ts';
export { ToolError } from './errors.ts';
export type * from './machine/files.ts';
export type * from './machine/processes.ts';
export type * from './machine/search.ts';
export { type ContentPart, type Preview, type Progress, type ToolResult, textOf, type Validation } from './result.ts';
export { buildTool, type Tool } from './tool.ts';
export type { Approval, ApprovalRequest, SuggestedRule, User } from './user.ts';
