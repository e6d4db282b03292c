import type { AgentEvent } from '../../../agent/events.ts';
import type { Agent, TurnOptions } from '../../../agent/types.ts';
import type { DialogGate } from '../dialogs/gate.ts';
import type { Transcript } from '../transcript/transcript.ts';

/** What a slash command can use. */
export interface CommandContext {
  agent: Agent;
  transcript: Transcript;
  dialogs: DialogGate;
  /** Starts an agent operation and shows its events, with results in full. */
  showEvents(start: (controls: TurnOptions) => AsyncIterable<AgentEvent>): Promise<void>;
  /** Puts text in the input, before anything that is already there. */
  returnToInput(texts: string[]): void;
  exit(): void;
}

export type ListedCommand = Pick<SlashCommand, 'name' | 'argument' | 'summary'>;

export interface SlashCommand {
  name: string;
  /** The argument as shown in the help. Square brackets mean that it is optional. */
  argument?: string;
  summary: string;
  /** The command runs immediately, even during a turn. */
  skipsQueue?: boolean;
  /** Completions for the first word of the argument. */
  choices?(agent: Agent): readonly string[];
  /** An error that it throws is shown to the user. */
  run(context: CommandContext, argument: string): void | Promise<void>;
}
