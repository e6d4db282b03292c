import { messageOf } from '@helve/core';
import type { Destination, NetworkGate } from '@helve/core/guard';
import { askInOrder, canAsk } from './approval.ts';
import type { Call, Services } from './call.ts';

/** Judges the connections of a command that this call starts. A job keeps using it after the call has ended. */
export function createNetworkGate(call: Call): NetworkGate {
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
        return await askInOrder({ ...call, signal }, () => askAboutHost({ ...call, signal }, destination, job));
      } catch (error) {
        return signal.aborted
          ? 'the command ended before the user answered'
          : `the user could not be asked (${messageOf(error)})`;
      }
    },
  };
}

async function askAboutHost(call: Call, destination: Destination, job?: string): Promise<string | undefined> {
  const { id, tool, input, signal, user, services } = call;
  // An "always" for another command may have settled this while the question was in the queue.
  const verdict = services.policy.network.judge(destination);
  if (verdict.decision !== 'ask') return verdict.decision === 'deny' ? verdict.reason : undefined;

  const host = verdict.pattern;
  const reasons = [`${job ? `The background job ${job}` : 'The command'} is waiting to connect to ${host}.`];
  const request = { kind: 'further' as const, callId: id, tool: tool.name, input, reasons, suggestions: [], host };
  const approval = await user.approve?.(request, signal);
  const answer = typeof approval === 'object' && approval ? approval : { allow: approval === true };
  if (answer.allow !== true) {
    const reason = 'reason' in answer && answer.reason?.trim();
    return reason ? `the user refused it, and said: ${reason}` : 'the user refused it, so do not try it another way';
  }
  if ('always' in answer && answer.always) {
    services.policy.network.allow(host);
    services.savingHosts = saveHost(services, host);
  }
  return undefined;
}

/** It waits until no call is changing the workspace, or undo would take the settings file for that call's work. */
async function saveHost({ options, writeLock }: Services, host: string): Promise<void> {
  const lock = writeLock.request({});
  try {
    await lock.granted;
    await options.saveHost?.(host);
  } catch (error) {
    options.onNotice?.(`${host} is allowed until you exit, but that could not be saved: ${messageOf(error)}`);
  } finally {
    lock.release();
  }
}
