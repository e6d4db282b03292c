import fs from 'node:fs';
import path from 'node:path';
import * as acp from '@agentclientprotocol/sdk';
import { messageOf } from '@helve/core';
import { version } from '../../../package.json';
import type { ConversationSummary } from '../../agent/conversation/store.ts';
import { warn } from '../print.ts';
import { Editor } from './editor.ts';
import { type OpenAgent, Session, type SessionSetup } from './session.ts';

interface ServeOptions {
  open: OpenAgent;
  conversationsIn(cwd: string): ConversationSummary[];
  /** Closes the connection. */
  signal: AbortSignal;
}

type SessionRequest = Omit<acp.ResumeSessionRequest, 'sessionId'>;

const INTERNAL_ERROR = -32603;

const INTRODUCTION: acp.InitializeResponse = {
  protocolVersion: acp.PROTOCOL_VERSION,
  agentInfo: { name: 'helve', title: 'Helve', version },
  agentCapabilities: {
    loadSession: true,
    promptCapabilities: { image: true, embeddedContext: true },
    mcpCapabilities: { http: true, sse: true },
    sessionCapabilities: { list: {}, resume: {}, close: {}, additionalDirectories: {} },
  },
  authMethods: [],
};

/** Serves one editor. It returns when the connection has closed and every session has ended. */
export async function serveEditor(stream: acp.Stream, { open, conversationsIn, signal }: ServeOptions): Promise<void> {
  /** A session is here from when it starts to open, so that it is closed whenever the connection ends. */
  const sessions = new Map<string, Promise<Session>>();
  const closing = new Set<Promise<void>>();
  let capabilities: acp.ClientCapabilities = {};

  function find(id: string): Promise<Session> {
    return sessions.get(id) ?? Promise.reject(notFound(id, 'is not open. Load it, or start a new one.'));
  }

  async function start(setup: SessionSetup): Promise<Session> {
    const editor = new Editor(connection.client, setup.id, capabilities);
    const opening = close(setup.id).then(() => Session.open(setup, editor, open));
    sessions.set(setup.id, opening);
    opening.catch(() => sessions.get(setup.id) === opening && sessions.delete(setup.id));
    return opening;
  }

  function resume({ sessionId: id, ...request }: acp.ResumeSessionRequest): Promise<Session> {
    const setup = setupOf(request);
    if (!conversationsIn(setup.cwd).some((each) => each.id === id))
      throw notFound(id, `is not stored for ${setup.cwd}. Start a new one.`);
    return start({ ...setup, id, isStored: true });
  }

  async function close(id: string): Promise<void> {
    // A failure to open was already reported to the request that caused it.
    const opened = sessions.get(id)?.catch(() => undefined);
    sessions.delete(id);
    const closed = Promise.resolve(opened)
      .then((session) => session?.close())
      .catch((error) => warn(`Session ${id} did not end cleanly: ${messageOf(error)}`));
    closing.add(closed);
    await closed;
    closing.delete(closed);
  }

  const connection = acp
    .agent({ name: 'helve' })
    .onRequest('initialize', ({ params }) => {
      capabilities = params.clientCapabilities ?? {};
      return INTRODUCTION;
    })
    .onRequest('session/new', ({ params }) =>
      withMessage(async () => {
        const id = crypto.randomUUID();
        return { sessionId: id, ...(await start({ ...setupOf(params), id, isStored: false })).introduce() };
      }),
    )
    .onRequest('session/load', ({ params }) => withMessage(async () => (await resume(params)).replay().introduce()))
    .onRequest('session/resume', ({ params }) => withMessage(async () => (await resume(params)).introduce()))
    .onRequest('session/list', ({ params }) =>
      withMessage(async () => {
        const cwd = existingFolder(params.cwd ?? process.cwd());
        return { sessions: conversationsIn(cwd).map((conversation) => infoOf(conversation, cwd)) };
      }),
    )
    .onRequest('session/prompt', ({ params, signal }) =>
      withMessage(async () => ({ stopReason: await (await find(params.sessionId)).prompt(params.prompt, signal) })),
    )
    .onRequest('session/set_mode', ({ params }) =>
      withMessage(async () => (await find(params.sessionId)).setMode(params.modeId)),
    )
    .onRequest('session/close', ({ params }) => close(params.sessionId))
    .onNotification('session/cancel', async ({ params }) => (await sessions.get(params.sessionId))?.cancel())
    .connect(stream);

  signal.addEventListener('abort', () => connection.close());
  await connection.closed;
  const { reason } = connection.signal;
  if (reason instanceof acp.MessageTooLargeError) warn(`The editor's message was refused: ${reason.message}`);
  await Promise.all([...closing, ...[...sessions.keys()].map(close)]);
}

/** The SDK reports any other error as just "Internal error", and the message is what an editor shows. */
function withMessage<Result>(work: () => Promise<Result>): Promise<Result> {
  return work().catch((error) => {
    throw error instanceof acp.RequestError ? error : new acp.RequestError(INTERNAL_ERROR, messageOf(error));
  });
}

/** Clients recognise the SDK's error by its code and data, but its message does not say what is missing. */
function notFound(id: string, problem: string): acp.RequestError {
  const { code, data } = acp.RequestError.sessionNotFound(id);
  return new acp.RequestError(code, `The session ${id} ${problem}`, data);
}

function setupOf(request: SessionRequest): Omit<SessionSetup, 'id' | 'isStored'> {
  const { cwd, additionalDirectories = [], mcpServers = [] } = request;
  return {
    cwd: existingFolder(cwd),
    additionalDirectories: additionalDirectories.map(existingFolder),
    mcpServers: Object.fromEntries(mcpServers.map((server) => [server.name, serverEntryOf(server)])),
  };
}

function existingFolder(folder: string): string {
  if (path.isAbsolute(folder) && fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return folder;
  throw acp.RequestError.invalidParams(undefined, `${folder} is not the absolute path of a folder.`);
}

/** The server as an entry of the `mcpServers` setting. */
function serverEntryOf(server: acp.McpServer): object {
  const toObject = (pairs: { name: string; value: string }[]): object =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  if ('command' in server) return { command: server.command, args: server.args, env: toObject(server.env) };
  return { type: server.type, url: server.url, headers: toObject(server.headers) };
}

function infoOf({ id, title, updatedAt }: ConversationSummary, cwd: string): acp.SessionInfo {
  return { sessionId: id, cwd, title, updatedAt: new Date(updatedAt).toISOString() };
}
