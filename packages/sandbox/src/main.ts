export type { HostEnvironment } from './host-environment.ts';
export { Sandbox } from './sandbox.ts';
export { ScratchFolder } from './scratch-folder.ts';
export { listToolStores, removeToolStore, type ToolStore } from './tool-folders/store.ts';
export type { PreparedSandbox, SandboxMode, SandboxStatus } from './types.ts';
