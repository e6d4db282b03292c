import type { Effect } from '@helve/core';
import { judgeGrant, judgeTool } from './call.ts';
import type { Commands } from './commands/commands.ts';
import { isHidden, judgeRead, judgeWrite, locate } from './paths/judge.ts';
import { type CallScope, createScope } from './scope.ts';
import type { CallInfo, Policy, PolicyOptions } from './types.ts';
import { conclude, type Finding } from './verdict.ts';

/**
 * Builds the policy for one workspace. Throws a TypeError if a rule is malformed.
 *
 * @example
 * const policy = createPolicy({ workspace, home, tempDir, inspector, permissions: { allow: ['Bash(npm test *)'] } });
 * const { decision } = await policy.judge([effect.shell('npm test | tail')], callInfo);
 */
export function createPolicy(options: PolicyOptions): Policy {
  const scope = createScope(options);
  const inCall = (callInfo: CallInfo): CallScope => ({ ...scope, ...callInfo });
  let loading: Promise<Commands> | undefined;
  const commands = (): Promise<Commands> =>
    (loading ??= import('./commands/commands.ts').then(({ Commands }) => new Commands()));

  async function judgeEffect(effect: Effect, call: CallScope): Promise<Finding[]> {
    switch (effect.kind) {
      case 'read':
      case 'search':
        return [judgeRead(locate(effect.path, call.cwd, call), call)];
      case 'write':
        return [judgeWrite(locate(effect.path, call.cwd, call), call)];
      case 'grant':
        return [judgeGrant(effect.name, effect.reason, call)];
      case 'exec':
      case 'shell':
        return (await commands()).judge(effect, call);
    }
  }

  return {
    rules: scope.rules.texts,
    addRules(rules) {
      for (const { list, rule } of rules) scope.rules.add(list, rule);
    },
    async judge(effects, callInfo) {
      const call = inCall(callInfo);
      const onEffects = await Promise.all(effects.map((effect) => judgeEffect(effect, call)));
      return conclude([...judgeTool(effects, call), ...onEffects.flat()], call.mode);
    },
    judgeFurther: async (effect, callInfo) => conclude(await judgeEffect(effect, inCall(callInfo)), callInfo.mode),
    confine: async (effect, callInfo) => (await commands()).confine(effect, inCall(callInfo)),
    isHidden: (path) => isHidden(path, scope),
    async explain(command, callInfo) {
      const call = inCall(callInfo);
      return (await commands()).explain(command, judgeTool([{ kind: 'shell', command }], call), call);
    },
  };
}
