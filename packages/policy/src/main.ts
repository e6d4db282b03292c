export type { CommandEffect, Confinement, Inspector } from '@helve/core/guard';
export { createPolicy } from './policy.ts';
export { ruleProblem, splitRules } from './rules/syntax.ts';
export * from './types.ts';
