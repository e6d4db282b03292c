export { connectAnthropic, DEFAULT_MODEL } from './anthropic/provider.ts';
export { Catalog, type Price } from './catalog.ts';
export { ModelError } from './errors.ts';
export type * from './messages.ts';
export { tokenCounts, UsageMeter } from './meter.ts';
export { createModel, type ModelSettings } from './model.ts';
export * from './types.ts';
