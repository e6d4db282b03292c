import type { Effect } from '@helve/core';
import { judgeRead, judgeWrite } from './access/judge.ts';
import { resolveTarget } from './access/resolve.ts';
import { isHidden, restrictionOnReading } from './access/secrets.ts';
import { createPolicyContext, type PolicyCallContext } from './context.ts';
import { judgeGrant, judgeTool } from './judge-tool.ts';
import { FetchPolicy, matchesUrl } from './network/fetch-policy.ts';
import { createNetworkPolicy } from './network/network-policy.ts';
import { FETCH_RULE, PATH_RULES, parseRule } from './rules/syntax.ts';
import type { CallInfo, Policy, PolicyOptions } from './types.ts';
import { type CheckResult, combineResults } from './verdict.ts';

/** For a question that does not depend on the mode or the tool. */
const PLAIN_CALL = {
  tool: 'Bash',
  mode: 'default',
  isReadOnly: false,
  requiresPermission: false,
  hasSandbox: true,
} as const;

let commandPolicy: Promise<typeof import('./review/command-policy.ts')> | undefined;
const commands = () => (commandPolicy ??= import('./review/command-policy.ts'));

/**
 * Builds the policy for one workspace. Throws a TypeError if a rule is malformed.
 *
 * @example
 * const policy = createPolicy({ workspace, home, tempDir, inspector, permissions: { allow: ['Bash(npm test *)'] } });
 * const { decision } = await policy.judge([effect.shell('npm test | tail')], callInfo);
 */
export function createPolicy(options: PolicyOptions): Policy {
  const context = createPolicyContext(options);
  const contextOf = (callInfo: CallInfo): PolicyCallContext => ({ ...context, ...callInfo });
  const network = createNetworkPolicy(options.sandbox);
  const fetch = new FetchPolicy(context.rules, network.hosts);

  async function judgeEffect(effect: Effect, callInfo: CallInfo): Promise<CheckResult[]> {
    const call = contextOf(callInfo);
    switch (effect.kind) {
      case 'read':
      case 'search':
        return [judgeRead(resolveTarget(effect.path, call.cwd, call), call)];
      case 'write':
        return [judgeWrite(resolveTarget(effect.path, call.cwd, call), call)];
      case 'network':
        return [fetch.judge(effect.url, call.tool)];
      case 'grant':
        return [judgeGrant(effect.name, effect.reason, call)];
      case 'exec':
      case 'shell':
        return (await commands()).judgeCommandEffect(effect, callInfo, call);
    }
  }

  return {
    rules: context.rules.texts,
    network,
    fetch,
    addRules(rules) {
      for (const { list, rule } of rules) context.rules.add(list, rule);
    },
    setTemporaryRules: (rules) => context.rules.setTemporary(rules),
    async judge(effects, callInfo) {
      const call = contextOf(callInfo);
      const effectResults = await Promise.all(effects.map((effect) => judgeEffect(effect, callInfo)));
      return combineResults([...judgeTool(effects, call), ...effectResults.flat()], call.mode);
    },
    judgeUndeclared: async (effect, callInfo) => combineResults(await judgeEffect(effect, callInfo), callInfo.mode),
    confine: async (effect, callInfo) => (await commands()).confineCommand(effect, callInfo, contextOf(callInfo)),
    confineHook: async (command) =>
      (await commands()).confineHook(command, contextOf({ ...PLAIN_CALL, cwd: context.workspace })),
    async matchesRule(rule, effects, callInfo) {
      const { rules } = createPolicyContext({ ...options, permissions: { deny: [rule] } });
      const call = { ...contextOf({ ...PLAIN_CALL, ...callInfo }), rules };
      if (rules.forTool('deny', call.tool)) return true;
      const { tool } = parseRule(rule);
      if (tool === FETCH_RULE)
        return effects.some((effect) => effect.kind === 'network' && matchesUrl(rules.hosts.deny, effect.url));
      // Only hosts, commands and paths can be compared here, so any other pattern may match.
      if (tool !== 'Bash' && !PATH_RULES.has(tool)) return tool === call.tool;
      for (const effect of effects) {
        if (effect.kind === 'shell' && (await commands()).mayBeDenied(effect.command, call)) return true;
        if (!('path' in effect)) continue;
        const { spellings } = resolveTarget(effect.path, call.cwd, call);
        if (rules.forPath('deny', effect.kind === 'write' ? 'write' : 'read', spellings).length > 0) return true;
      }
      return false;
    },
    isHidden: (path) => isHidden(path, context),
    restrictionOnReading: (path) => restrictionOnReading(resolveTarget(path, context.workspace, context), context),
    async explain(command, callInfo) {
      const call = contextOf(callInfo);
      return (await commands()).explainCommand(command, judgeTool([{ kind: 'shell', command }], call), call);
    },
  };
}
