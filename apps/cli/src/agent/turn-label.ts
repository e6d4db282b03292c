import { firstChars } from '@helve/core';

const LABEL_LENGTH = 80;

/** What undo calls the turn that a request or a typed call began. */
export const turnLabel = (request: string): string => firstChars(request.trim(), LABEL_LENGTH).replace(/\s+/g, ' ');
