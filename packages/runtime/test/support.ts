import { buildTool } from '@helve/core';
import { z } from 'zod';

/** A tool called Probe that takes any object, with `parts` laid over it. */
export const tool = (parts) =>
  buildTool({ name: 'Probe', description: 'A tool for tests.', inputSchema: z.looseObject({}), ...parts });
