// Serves custom tools in the current folder.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { buildTool, effect } from '@helve/core';
import { createRuntime } from '@helve/runtime';
import { z } from 'zod';
import { serveTools } from '../../src/main.ts';

const tool = (name, rest) => buildTool({ name, description: name, inputSchema: z.object({}), ...rest });

const tools = [
  tool('Chatter', {
    isReadOnly: true,
    execute() {
      console.log('by console');
      console.table(['by table']);
      process.stdout.write('by stream');
      return 'said';
    },
  }),
  tool('Note', {
    effects: () => [effect.write('note.txt')],
    preview: () => ({ text: 'Write a note', warnings: ['It is in ink.'], fingerprint: String(existsSync('moved')) }),
    execute: (_, { files }) => files.write('note.txt', 'noted').then(() => 'written'),
  }),
  tool('Poll', {
    isReadOnly: true,
    async execute(_, { ask }) {
      const choices = [{ label: 'red' }, { label: 'blue' }];
      return JSON.stringify([
        await ask.question({ text: 'Which?', choices, multiple: true }),
        await ask.question({ text: 'Why?' }),
      ]);
    },
  }),
  tool('Wait', {
    async *call(_, { signal }) {
      yield 'waiting';
      await once(signal, 'abort');
      // Cleaning up takes real I/O, which a server that exited too early would cut off.
      await Bun.spawn(['true']).exited;
      await Bun.write('cleaned-up', '');
      return 'stopped';
    },
  }),
];

const runtime = createRuntime({ tools, permissions: { allow: ['Wait'] } });
await serveTools(runtime, { name: 'mine', version: '2.0.0' });
await runtime.close();
