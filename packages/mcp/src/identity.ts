import manifest from '../package.json' with { type: 'json' };

/** How Helve introduces itself to the other end. */
export const IDENTITY: { name: string; version: string } = { name: 'helve', version: manifest.version };
