import type { Approval, ApprovalRequest } from '@helve/core';
import { describeAlways } from '../wording.ts';
import { CallPresenter, type Project } from './call-presenter.ts';
import { plainContent, titleOf } from './content.ts';
import type { Editor, Option } from './editor.ts';

/** Asks whether a call may run. Anything but a choice that allows it denies it. */
export async function askApproval(
  editor: Editor,
  project: Project,
  request: ApprovalRequest,
  signal: AbortSignal,
): Promise<Approval> {
  const { callId, kind, preview, reasons, host, subagent } = request;
  const presenter = new CallPresenter(project, request.tool, request.input, request.cwd);
  const details = presenter.preview(preview);
  const asker = subagent === undefined ? [] : [`Asked by the subagent "${subagent}".`];
  const why = [...new Set([...asker, ...(preview?.warnings ?? []), ...reasons])].join('\n');
  const content = [...plainContent(why), ...(details.content ?? [])];
  const call = { ...presenter.describe(), ...details, content };
  const options = optionsFor(request);
  // These get an entry of their own. A further question comes while the call runs, or from a job after it has ended,
  // and a subagent's can come before the event that announces its call.
  const chosen = await (kind === 'further' || subagent !== undefined
    ? editor.choose(host ? { title: titleOf(`Connect to ${host}`), kind: 'fetch', content } : call, options, signal)
    : editor.chooseFor({ ...call, toolCallId: callId }, options, signal));
  return chosen?.value ?? false;
}

function optionsFor(request: ApprovalRequest): Option<Approval>[] {
  const isOverride = request.kind === 'override';
  const always = describeAlways(request);
  const allow: Option<Approval>[] = [
    { name: isOverride ? 'Allow: it is a false alarm' : 'Allow', kind: 'allow_once', value: true },
  ];
  if (always) allow.push({ name: `Always ${always}`, kind: 'allow_always', value: { allow: true, always: true } });
  const reject: Option<Approval> = { name: 'Reject', kind: 'reject_once', value: false };
  // A client may preselect the first option, which must not override a failed check or discard work.
  return isOverride || request.isDangerous ? [reject, ...allow] : [...allow, reject];
}
