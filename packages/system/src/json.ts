import { attempt } from './errors.ts';

/** Undefined if the text is not JSON. */
export const parseJson = (text: string): unknown => attempt(() => JSON.parse(text));

/** An object in JSON's sense: neither null nor an array. */
export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
