export const PROMPT = `Asks the user to approve your finished plan, which ends plan mode. Only for plan mode.`;
