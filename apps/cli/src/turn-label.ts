import { headOf } from '@helve/core/internal';

const LABEL_LENGTH = 80;

/** What undo calls the turn that a request or a typed call began. */
export const turnLabel = (request: string): string => headOf(request.trim(), LABEL_LENGTH).replace(/\s+/g, ' ');
