export const NAME = 'Agent';
export const ALIASES = ['Task'];

/** Further calls wait until a subagent has ended. */
export const MAX_RUNNING = 8;
/** The types are listed in every request. */
export const MAX_DESCRIPTION_LENGTH = 500;
/** Models that learned another agent's schema send these. They are understood, but not offered. */
export const UNLISTED_FIELDS = ['effort', 'run_in_background', 'isolation'];
