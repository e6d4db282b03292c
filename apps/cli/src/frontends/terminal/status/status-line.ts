import type { PermissionMode } from '@helve/runtime';
import { count, safeText, style } from '@helve/ui';
import { truncateRow } from '@helve/ui/internal';
import type { AgentStatus } from '../../../agent/types.ts';
import { formatCost, joinWithDots, labelledRule } from '../format.ts';

export interface StatusLineData {
  status: AgentStatus;
  /** Undefined until it is known. */
  isSandboxed?: boolean;
  branch?: string;
}

const MODE_TONES: Record<PermissionMode, keyof typeof style> = {
  default: 'muted',
  acceptEdits: 'good',
  auto: 'warning',
  plan: 'accent',
  dontAsk: 'special',
  bypassPermissions: 'bad',
};
const CONTEXT_WARNING_PERCENT = 75;
const MAX_NAME_COLUMNS = 28;
const MAX_SHOWN_PORTS = 3;

function describePorts(ports: readonly number[]): string {
  const more = ports.length - MAX_SHOWN_PORTS;
  return `localhost:${ports.slice(0, MAX_SHOWN_PORTS).join(', :')}${more > 0 ? ` +${more}` : ''}`;
}

/** Normal values are muted, so that unusual ones stand out. In a narrow window the status takes two rows. */
export function statusRows({ status, isSandboxed, branch }: StatusLineData, columns: number): string[] {
  const { mode, model, context, costUsd, connectionAdvice, runningJobs, jobPorts } = status;
  const percent = context.window > 0 ? Math.round((100 * context.used) / context.window) : 0;
  const name = (text: string): string => style.muted(truncateRow(safeText(text), MAX_NAME_COLUMNS));
  const setting = joinWithDots(
    style[MODE_TONES[mode]](mode),
    connectionAdvice ? style.warning('no model') : name(model),
    isSandboxed !== undefined && (isSandboxed ? style.muted('sandbox') : style.warning('no sandbox')),
  );
  const place = branch && name(branch);
  const usage = joinWithDots(
    runningJobs > 0 && style.accent(count(runningJobs, 'job')),
    jobPorts.length > 0 && style.accent(describePorts(jobPorts)),
    style[percent >= CONTEXT_WARNING_PERCENT ? 'warning' : 'muted'](`${percent}% context`),
    style.muted(formatCost(costUsd)),
  );
  const whole = labelledRule(joinWithDots(setting, place), usage, columns);
  return whole ? [whole] : [`   ${joinWithDots(place, usage)}`, labelledRule(setting, '', columns) ?? setting];
}
