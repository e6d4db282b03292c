export type { ServerCatalog, ServerPrompt } from './client/catalog.ts';
export { type LoginOptions, logIn, logOut } from './client/oauth/login.ts';
export { type ConnectOptions, connectServers, type ServerState, type Servers } from './client/servers.ts';
export { type ServeOptions, serveTools } from './server/serve.ts';
export { reserveStdout } from './server/stdout.ts';
