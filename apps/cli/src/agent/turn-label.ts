import { firstChars } from '@helve/core';

const LABEL_LENGTH = 80;

/** The name that undo shows for a turn. */
export const turnLabel = (request: string): string => firstChars(request.trim(), LABEL_LENGTH).replace(/\s+/g, ' ');
