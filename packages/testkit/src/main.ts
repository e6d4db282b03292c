export { describeConformance } from './conformance.ts';
export { createHarness, type Harness } from './harness.ts';
export { type Exchange, toolUse } from './server/exchange.ts';
export { type ModelServer, startModelServer } from './server/server.ts';
export { createWorkspace, type Workspace } from './workspace.ts';
