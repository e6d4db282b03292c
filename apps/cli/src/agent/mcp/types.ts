import type { ServerCatalog, ServerState } from '@helve/mcp';

/** What a front end can do with the MCP servers. A method throws if there is no server of that name. */
export interface McpControls {
  /** What each server that has connected offers now. */
  catalogs(): ServerCatalog[];
  reconnect(name: string): Promise<void>;
  /** Opens the login page in a browser, waits for the user, and reconnects. `onUrl` gets the page's address. */
  logIn(name: string, onUrl: (url: string) => void): Promise<void>;
  logOut(name: string): Promise<void>;
}

export interface McpServers extends McpControls {
  /** It resolves when every server has connected or failed. */
  started: Promise<unknown>;
  states(): ServerState[];
  onChange(listener: () => void): void;
  /** Each server's state, as lines for the user. */
  report(): string[];
  close(): Promise<void>;
}
