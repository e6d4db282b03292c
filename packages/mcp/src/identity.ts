import manifest from '../package.json' with { type: 'json' };

/** The name and version that Helve sends in the MCP handshake. */
export const IDENTITY: { name: string; version: string } = { name: 'helve', version: manifest.version };
