/** A longer delay would overflow a timer, which would then fire immediately. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;
