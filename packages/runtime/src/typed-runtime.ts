import type { Tool } from '@helve/core';
import type { CallResult, RunOptions, Runtime, ToolCall } from './types.ts';

/** A runtime whose `run` knows the input and the data of each of `Tools`, by name. Any other call is untyped. */
export interface TypedRuntime<Tools extends Tool> extends Runtime {
  run<Name extends keyof InputByName<Tools> & keyof DataByName<Tools>>(
    call: { name: Name; input: InputByName<Tools>[Name]; id?: string },
    options?: RunOptions,
  ): Promise<CallResult<DataByName<Tools>[Name]>>;
  /** Input usually comes from a model, and bad input gives an error result, so any input compiles. */
  run<Name extends keyof DataByName<Tools>>(
    call: { name: Name; input: unknown; id?: string },
    options?: RunOptions,
  ): Promise<CallResult<DataByName<Tools>[Name]>>;
  run(call: ToolCall, options?: RunOptions): Promise<CallResult>;
}

type InputByName<Tools extends Tool> = {
  [Each in Tools as LiteralName<Each>]: Each extends Tool<infer Input> ? Input : never;
};
type DataByName<Tools extends Tool> = {
  [Each in Tools as LiteralName<Each>]: Each extends Tool<unknown, infer Data> ? Data : never;
};

/** Leaves out a tool that is named at run time, such as an MCP server's. */
type LiteralName<Each extends Tool> = string extends Each['name'] ? never : Each['name'];
