import { messageOf } from '@helve/core';
import type { Destination, NetworkGate } from '@helve/core/guard';
import { askInOrder, canAsk, readApproval, saveBetweenCalls } from './approval.ts';
import type { Activity } from './call.ts';

/** Judges the connections of a command that this call starts. A job keeps using it after the call has ended. */
export function createNetworkGate(call: Activity): NetworkGate {
  const { network } = call.services.policy;
  return {
    isClosed: network.isClosed,
    localPorts: network.localPorts,
    bridgesJobPorts: network.bridgesJobPorts,
    judge: (destination) => network.judge(destination),
    addressProblem: (address, approved) => network.addressProblem(address, approved),
    async ask(destination, { pattern, job, signal }) {
      if (!canAsk(call)) {
        return `nobody is here to approve it (the user can add ${pattern} to sandbox.network.allowedDomains)`;
      }
      try {
        const asker = { ...call, signal };
        return await askInOrder(asker, () => askAboutHost(asker, destination, job));
      } catch (error) {
        return signal.aborted
          ? 'the command ended before the user answered'
          : `the user could not be asked (${messageOf(error)})`;
      }
    },
  };
}

async function askAboutHost(call: Activity, destination: Destination, job?: string): Promise<string | undefined> {
  const { id, tool, input, signal, user, services } = call;
  // An "always" for another command may have settled this while the question was in the queue.
  const verdict = services.policy.network.judge(destination);
  if (verdict.decision !== 'ask') return verdict.decision === 'deny' ? verdict.reason : undefined;

  const host = verdict.pattern;
  const reasons = [`${job ? `The background job ${job}` : 'The command'} is waiting to connect to ${host}.`];
  const request = { kind: 'further' as const, callId: id, tool: tool.name, input, reasons, suggestions: [], host };
  const { isAllowed, isAlways, reason } = readApproval(await user.approve?.(request, signal));
  if (!isAllowed)
    return reason ? `the user refused it, and said: ${reason}` : 'the user refused it, so do not try it another way';
  if (isAlways) {
    services.policy.network.allow(host);
    saveBetweenCalls(services, `The approval of ${host}`, () => services.options.saveHost?.(host));
  }
  return undefined;
}
