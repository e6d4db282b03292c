import { Code, Output, Prose, type ToolView } from '@helve/ui';
import { Box } from 'ink';
import type { BashData, BashInput } from './types.ts';
import { describeChanged } from './utils.ts';

/** More lines are shown for a failure, because its last lines usually explain it. */
const BRIEF_LINES = { passed: 4, failed: 8 };

/** A sentence about an input that only the model can set. */
const ADVICE_FOR_MODEL = / [^.]*(dangerouslyDisableSandbox|run_in_background)[^.]*\./g;

export const bashView: ToolView<BashInput, BashData> = {
  subject: ({ command }) => command,

  summary(data) {
    if (data.kind === 'background') return `started as ${data.jobId}`;
    // The sentences after the first are advice for the model.
    const [outcome = ''] = data.status.split('. ');
    return outcome.replace(/^\w/, (letter) => letter.toLowerCase());
  },

  Result: ({ data, input, isError, expanded }) =>
    data.kind === 'finished' && (
      <>
        {expanded && input.command.trim().includes('\n') && <Code code={input.command} language="bash" />}
        <Output
          text={data.output}
          keep="tail"
          limit={expanded ? undefined : BRIEF_LINES[isError ? 'failed' : 'passed']}
        />
        {data.changed && <Prose text={describeChanged(data.changed)} tone="muted" />}
        <Prose text={data.notices.join('\n')} tone="muted" />
        <Prose text={data.sandboxHint?.replace(ADVICE_FOR_MODEL, '') ?? ''} tone="warning" />
      </>
    ),

  question: 'Run this command?',

  // The command is shown first, because the description is only the model's claim about it.
  Preview: ({ input }) => (
    <Box flexDirection="column">
      <Code code={input.command} language="bash" />
      <Prose text={input.description ?? ''} tone="muted" marker="# " />
      {input.run_in_background && <Prose text="It keeps running in the background." tone="muted" />}
    </Box>
  ),
};
