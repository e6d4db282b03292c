import path from 'node:path';
import { helveFolder } from '@helve/system';

export const configPath = (...parts: string[]): string => path.join(helveFolder('config'), ...parts);

export const dataPath = (...parts: string[]): string => path.join(helveFolder('data'), ...parts);

export const cachePath = (): string => helveFolder('cache');
