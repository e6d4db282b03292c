import type { AgentEvent } from '../../../agent/events.ts';
import type { Agent, TurnControls } from '../../../agent/types.ts';
import type { DialogGate } from '../dialogs/gate.ts';
import type { Transcript } from '../transcript/transcript.tsx';

/** What a command can reach. */
export interface CommandContext {
  agent: Agent;
  transcript: Transcript;
  dialogs: DialogGate;
  /** Shows the events of something that the agent does, with results in full. */
  follow(start: (controls: TurnControls) => AsyncIterable<AgentEvent>): Promise<void>;
  exit(): void;
}

export interface Command {
  name: string;
  /** How its argument is written. In brackets, it may be left out. */
  argument?: string;
  summary: string;
  /** It runs at once, even during a turn. The others wait in the queue. */
  isInstant?: boolean;
  /** What the argument's first word can be. */
  choices?(agent: Agent): readonly string[];
  /** What it throws is shown to the user. */
  run(context: CommandContext, argument: string): void | Promise<void>;
}
