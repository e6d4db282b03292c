import { createProject, HELVE } from './cli.ts';
import { Pty } from './pty.ts';

class ProjectPty extends Pty {
  constructor(project, argv, { env, ...size }) {
    super(argv, { cwd: project.workspace.dir, env: { ...project.env, ...env }, ...size });
    Object.assign(this, { project, workspace: project.workspace, server: project.server });
  }

  /** Sends a message, and returns the request that it makes. */
  send(text) {
    this.type(text, '\r');
    return this.server.next();
  }

  async [Symbol.asyncDispose]() {
    await super[Symbol.asyncDispose]();
    await this.project[Symbol.asyncDispose]();
  }
}

/** The real program on an emulated screen, in a scratch project with a scripted model. */
export async function openHelve({
  args = [],
  argv = [...HELVE, ...args],
  env,
  columns,
  rows,
  ready = '% context',
  ...options
} = {}) {
  const helve = new ProjectPty(await createProject(options), argv, { env, columns, rows });
  await helve.waitFor(ready);
  return helve;
}
