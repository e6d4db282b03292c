import { count, Output, type ToolView } from '@helve/ui';
import type { JobData, JobInput } from './types.ts';

const BRIEF_LINES = 4;

export const jobView: ToolView<JobInput, JobData> = {
  subject: ({ action, id, until }) => [action, id, until && `until "${until}"`].filter(Boolean).join(' '),
  summary: (data) => (data.kind === 'list' ? count(data.jobs.length, 'job') : data.status),
  Result({ data, text, expanded }) {
    const limit = expanded ? undefined : BRIEF_LINES;
    if (data.kind === 'report') return <Output text={data.output} keep="tail" limit={limit} />;
    return data.jobs.length > 0 && <Output text={text} limit={limit} />;
  },
};
