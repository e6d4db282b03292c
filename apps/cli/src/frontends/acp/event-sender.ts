import type { Message } from '@helve/model';
import type { AgentEvent } from '../../agent/events.ts';
import { storedEvents } from '../stored-events.ts';
import { CallPresenter, type Project } from './call-presenter.ts';
import { plainContent } from './content.ts';
import type { Editor } from './editor.ts';

/** Turns the agent's events into the editor's updates. */
export class EventSender {
  readonly #editor: Editor;
  readonly #project: Project;
  readonly #openCalls = new Map<string, { name: string; input: unknown }>();

  constructor(editor: Editor, project: Project) {
    this.#editor = editor;
    this.#project = project;
  }

  apply(event: AgentEvent): void {
    const editor = this.#editor;
    if ('id' in event) this.#applyToCall(event);
    else if (event.type === 'text') editor.say(event.text);
    else if (event.type === 'thinking')
      editor.update({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: event.text } });
    else if (event.type === 'notice') editor.notice(event.text);
    else if (event.type === 'compacting') editor.notice('Summarising the conversation to make room.');
    // The protocol cannot take back streamed text, so this must stand between the two attempts.
    else if (event.type === 'retry')
      editor.report(`Helve: ${event.reason} The reply starts again in ${Math.ceil(event.delayMs / 1000)} s.`);
  }

  /** Shows a stored conversation. */
  replay(messages: readonly Message[]): void {
    for (const event of storedEvents(messages)) {
      if (event.type !== 'prompt') this.apply(event);
      else this.#editor.update({ sessionUpdate: 'user_message_chunk', content: { type: 'text', text: event.text } });
    }
  }

  #applyToCall(event: Extract<AgentEvent, { id: string }>, idPrefix = '', folder?: string): void {
    const editor = this.#editor;
    const toolCallId = idPrefix + event.id;
    const update = { sessionUpdate: 'tool_call_update', toolCallId } as const;
    if (event.type === 'call') {
      const presenter = new CallPresenter(this.#project, event.name, event.input, folder);
      this.#openCalls.set(toolCallId, event);
      editor.update({ sessionUpdate: 'tool_call', toolCallId, status: 'pending', ...presenter.describe() });
    } else if (event.type === 'running') {
      editor.update({ ...update, status: 'in_progress' });
    } else if (event.type === 'progress') {
      const { message, output } = event.progress;
      editor.update({ ...update, content: plainContent([message, output].filter(Boolean).join('\n')) });
    } else if (event.type === 'result') {
      // An earlier call may have changed the folder since this one was queued.
      const call = this.#openCalls.get(toolCallId);
      const presenter = call && new CallPresenter(this.#project, call.name, call.input, folder);
      editor.update({ ...update, ...presenter?.result(event.result) });
      this.#openCalls.delete(toolCallId);
    } else if ('id' in event.event) {
      // A subagent's calls are shown like any other. Their ids are unique only within its own conversation.
      this.#applyToCall(event.event, `${toolCallId}/`, event.cwd);
    } else if (event.event.type === 'notice') editor.notice(event.event.text);
  }
}
