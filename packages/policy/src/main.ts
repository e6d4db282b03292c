export type { CommandEffect, Confinement, Inspector } from '@helve/core/internal';
export { createPolicy } from './policy.ts';
export { ruleProblem, splitRules } from './rules/syntax.ts';
export * from './types.ts';
