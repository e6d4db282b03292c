import { homedir } from 'node:os';
import { ToolError } from '@helve/core';
import { Sandbox, ScratchFolder } from '@helve/sandbox';
import { oldBashVersion, resolveWritableFolders } from '@helve/system';
import { createFiles } from './files/files.ts';
import { createInspector } from './inspector.ts';
import { commandEnvironment } from './process/environment.ts';
import { JobTable } from './process/jobs.ts';
import { Launcher } from './process/launcher.ts';
import { processesFor } from './process/processes.ts';
import { realFolder, WorkingFolder } from './process/working-folder.ts';
import { createSearch } from './search/search.ts';
import type { Host, HostOptions, HostScope } from './types.ts';

/** The temporary folder and every process are created when a call first needs them. */
export function createHost(options: HostOptions): Host {
  const env = commandEnvironment(options.env, options.shouldHideVariable);
  const workspace = realFolder(options.workspace);
  if (!workspace) throw new ToolError(`${options.workspace} is not a folder. Give the path of one that exists.`);
  const writableFolders = resolveWritableFolders(workspace, options.writableFolders ?? [], env);
  const inspector = createInspector(env, writableFolders);
  const home = inspector.realPath(env.HOME || homedir(), workspace);
  const scratch = new ScratchFolder(env);
  const environment = { workspace, home, env, writableFolders, scratch, inspector };

  const sandbox = new Sandbox(options.sandbox, environment);
  const launcher = new Launcher(environment, sandbox, options.shouldHideVariable, options.shellEnv);
  const jobs = new JobTable(launcher);
  const searchFor = createSearch({ env, writableFolders, ripgrep: options.ripgrep });

  const createScope: Host['createScope'] = (cwd = workspace, onJobEnd = undefined): HostScope => {
    const folder = new WorkingFolder(workspace, scratch);
    folder.path = cwd;
    const fileOptions = { cwd: () => folder.path, resizeImage: options.resizeImage };
    let filesFor = createFiles(fileOptions);
    return {
      get cwd() {
        return folder.path;
      },
      machineFor(guard) {
        launcher.open();
        return {
          files: filesFor(guard),
          search: searchFor(guard),
          processes: processesFor(guard, launcher, folder),
          jobs: jobs.for(guard, folder, onJobEnd),
          fetch: async (url, limits) => (await import('./fetch/fetch.ts')).guardedFetch(url, limits, guard, env),
        };
      },
      forgetFilesRead() {
        filesFor = createFiles(fileOptions);
      },
    };
  };

  return {
    workspace,
    home,
    tempDir: scratch.tempDir,
    inspector,
    mapSandboxTmp: (path) => scratch.mapSandboxTmp(path),
    oldBashVersion: () => launcher.bash && oldBashVersion(launcher.bash),
    async sandboxStatus() {
      launcher.open();
      launcher.warmUp();
      return sandbox.status();
    },
    createScope,
    runningJobs: () => jobs.running,
    jobPorts: () => sandbox.jobPorts,
    async close() {
      await launcher.close();
      await sandbox.close();
      scratch.remove();
    },
  };
}
