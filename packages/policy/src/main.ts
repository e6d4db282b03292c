export type { CommandEffect, Confinement, Inspector } from '@helve/core/guard';
export { hostPatternProblem } from './network/hosts.ts';
export { createPolicy } from './policy.ts';
export { ruleProblem, splitRules } from './rules/syntax.ts';
export * from './types.ts';
