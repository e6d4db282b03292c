import type { PermissionMode } from '@helve/runtime';
import { count, safeText, style } from '@helve/ui';
import { clip } from '@helve/ui/internal';
import type { AgentStatus } from '../../../agent/types.ts';
import { dollars, dotted, ruled } from '../format.ts';

export interface StatusFacts {
  status: AgentStatus;
  /** Undefined until it is known. */
  isSandboxed?: boolean;
  branch?: string;
  jobs: number;
}

const MODE_TONES: Record<PermissionMode, keyof typeof style> = {
  default: 'muted',
  acceptEdits: 'good',
  auto: 'warning',
  plan: 'accent',
  dontAsk: 'special',
  bypassPermissions: 'bad',
};
const CROWDED_PERCENT = 75;
const LONGEST_NAME = 28;

/** What is as it should be is muted, so that what is not stands out. In a narrow window it takes two rows. */
export function statusRows({ status, isSandboxed, branch, jobs }: StatusFacts, columns: number): string[] {
  const { mode, model, context, costUsd, connectionAdvice } = status;
  const percent = context.window > 0 ? Math.round((100 * context.used) / context.window) : 0;
  const name = (text: string): string => style.muted(clip(safeText(text), LONGEST_NAME));
  const setting = dotted(
    style[MODE_TONES[mode]](mode),
    connectionAdvice ? style.warning('no model') : name(model),
    isSandboxed !== undefined && (isSandboxed ? style.muted('sandbox') : style.warning('no sandbox')),
  );
  const place = branch && name(branch);
  const usage = dotted(
    jobs > 0 && style.accent(count(jobs, 'job')),
    style[percent >= CROWDED_PERCENT ? 'warning' : 'muted'](`${percent}% context`),
    style.muted(dollars(costUsd)),
  );
  const whole = ruled(dotted(setting, place), usage, columns);
  return whole ? [whole] : [`   ${dotted(place, usage)}`, ruled(setting, '', columns) ?? setting];
}
