import type { Effect } from '@helve/core';
import { judgeGrant, judgeTool } from './call.ts';
import { isHidden, judgeRead, judgeWrite, locate } from './paths/judge.ts';
import { type CallScope, createScope } from './scope.ts';
import type { Policy, PolicyOptions, Situation } from './types.ts';
import { allow, ask, conclude, deny, type Finding } from './verdict.ts';

export function createPolicy(options: PolicyOptions): Policy {
  const scope = createScope(options);
  const inCall = (situation: Situation): CallScope => ({ ...scope, ...situation, mode: policy.mode });
  const policy: Policy = {
    mode: scope.mode,
    rules: scope.rules.texts,
    addRules(rules) {
      for (const { list, rule } of rules) scope.rules.add(list, rule);
    },
    async judge(effects, situation) {
      const call = inCall(situation);
      return conclude([...judgeTool(effects, call), ...effects.flatMap((each) => judgeEffect(each, call))], call.mode);
    },
    judgeFurther: async (effect, situation) => conclude(judgeEffect(effect, inCall(situation)), policy.mode),
    async confine(effect, { hasSandbox }) {
      if (!hasSandbox || effect.unsandboxed) return { sandboxed: false };
      const denied = scope.rules.paths.deny.filter((rule) => rule.access === 'read' && rule.isWhole);
      const hidden = [...scope.stores, ...denied.map(({ root }) => root)];
      const folders = [...scope.folders, ...scope.writablePaths];
      return { sandboxed: true, folders, writable: true, hidden, network: scope.network };
    },
    isHidden: (path) => isHidden(path, scope),
    explain: async (command, situation) =>
      (await policy.judge([{ kind: 'shell', command }], situation)).reasons.join('\n'),
  };
  return policy;
}

function judgeEffect(effect: Effect, scope: CallScope): Finding[] {
  switch (effect.kind) {
    case 'read':
    case 'search':
      return [judgeRead(locate(effect.path, scope.cwd, scope), scope)];
    case 'write':
      return [judgeWrite(locate(effect.path, scope.cwd, scope), scope)];
    case 'grant':
      return [judgeGrant(effect.name, effect.reason, scope)];
    case 'exec': {
      const denied = scope.rules.commands.deny.find((rule) => rule.matches(effect.argv));
      if (denied) return [deny(`The rule ${denied.text} denies this.`)];
      return effect.unsandboxed && scope.hasSandbox ? [judgeGrant('unsandboxed', 'It leaves the sandbox.', scope)] : [];
    }
    case 'shell':
      if (effect.unsandboxed && scope.hasSandbox) return [ask('It leaves the sandbox.')];
      return [
        scope.rules.forTool('allow', 'Bash') ? allow('The rule Bash allows it.') : ask('It runs a command.', 'Bash'),
      ];
  }
}
