import type { ConversationRecord } from './records.ts';

const PLAN_MODE_NOTE = /^<helve-note>\nPlan mode is (on|off):/;

/** Release 0.1.0 stored prompts without `announced`, and recorded a change of plan mode only as a note's text. */
export function migrateRecord(record: ConversationRecord): ConversationRecord {
  if (record.type !== 'prompt' || record.announced) return record;
  const [state] = record.content.flatMap(
    (block) => (block.type === 'text' && PLAN_MODE_NOTE.exec(block.text)?.[1]) || [],
  );
  return { ...record, announced: state ? { planMode: state === 'on' } : {} };
}
