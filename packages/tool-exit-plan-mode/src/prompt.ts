export const PROMPT = `Asks the user to approve your plan, which ends plan mode. Use it only in plan mode, when the plan is ready.`;
