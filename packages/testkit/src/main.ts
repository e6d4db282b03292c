export { type ConformanceOptions, describeConformance } from './conformance.ts';
export { createHarness, type Harness, type HarnessOptions, type HarnessResult, hasSandbox } from './harness.ts';
export { type Exchange, type ReplyOptions, toolUse } from './server/exchange.ts';
export type { ContentBlock, ModelRequest } from './server/protocol.ts';
export { type ModelServer, type ModelServerOptions, startModelServer } from './server/server.ts';
export { until } from './until.ts';
export { createWorkspace, type Workspace, type WorkspaceOptions } from './workspace.ts';
