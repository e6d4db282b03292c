export const NAME = 'ExitPlanMode';

/** What the user is shown if the model wrote its plan as a message. */
export const PLAN_IS_ABOVE = 'The plan is in the conversation above.';
