import { homedir } from 'node:os';
import path from 'node:path';
import { helveFolder } from '@helve/system';

export const configPath = (...parts: string[]): string => path.join(helveFolder('config'), ...parts);

export const dataPath = (...parts: string[]): string => path.join(helveFolder('data'), ...parts);

export const cachePath = (): string => helveFolder('cache');

export const homePath = (...parts: string[]): string => path.join(process.env.HOME || homedir(), ...parts);

/** A path in the folder of the user's Claude Code set-up. */
export const claudePath = (...parts: string[]): string =>
  path.resolve(process.env.CLAUDE_CONFIG_DIR || homePath('.claude'), ...parts);

export const claudeStateFile = (): string => path.resolve(process.env.CLAUDE_CONFIG_DIR || homePath(), '.claude.json');
