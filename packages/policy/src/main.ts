export { createPolicy } from './policy.ts';
export { hostPatternProblem } from './rules/host-pattern.ts';
export { ruleProblem, splitRules } from './rules/syntax.ts';
export * from './types.ts';
