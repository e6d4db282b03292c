import { trackTemporaryFiles } from '@helve/system';
import { Command, CommanderError, Option } from 'commander';
import { version } from '../../package.json';
import { warn } from '../frontends/print.ts';
import type { Flags } from '../setup/flags.ts';
import { dataPath } from '../setup/locations.ts';
import { workspaceOf } from '../setup/settings/flags.ts';
import { chat } from './chat.ts';
import { options, repeatable } from './flags.ts';
import { expandRuleFlags } from './rule-words.ts';

/** Parses the command line, runs the command and returns its exit code. Each command loads only its own code. */
export async function runProgram(args: string[]): Promise<number> {
  let run = async (): Promise<number> => 0;
  const program = new Command('helve')
    .description('A terminal coding agent that does not lose or damage your work.')
    .version(version, '-v, --version')
    .argument('[prompt...]', 'the first request')
    .showHelpAfterError('Run `helve --help` for the usage.')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride()
    .action((words: string[]) => {
      run = () => chat(words.join(' ').trimStart(), program.opts<Flags>());
    });
  for (const option of options()) program.addOption(option);
  // The words after `mcp add` include another program's options, which must not be taken as Helve's own.
  const addAt = args.findIndex((arg, index) => arg === 'mcp' && args[index + 1] === 'add');
  program.enablePositionalOptions(addAt >= 0);
  // `helve -p undo` is a request to the model, and must not undo anything.
  const ownArgs = args.slice(0, Math.min(...[args.indexOf('--'), addAt, args.length].filter((at) => at >= 0)));
  if (!ownArgs.some((arg) => /^(--print$|-c?p\S*$)/.test(arg))) {
    addCommands(program, (command) => {
      run = () => command(program.opts<Flags>());
    });
  }

  const expanded = await expandRuleFlags(args);
  program.setOptionValue('lastRuleWord', expanded.last);
  try {
    program.parse(expanded.args.map(escapeListPrompt), { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode && 2;
    throw error;
  }
  trackTemporaryFiles(dataPath('staging'));
  const flags = program.opts<Flags>();
  if (flags.worktree !== undefined) {
    const { enterWorktree } = await import('../setup/worktree.ts');
    program.setOptionValue('cwd', await enterWorktree(flags.worktree, workspaceOf(flags), warn));
  }
  return run();
}

/** A prompt that opens with a Markdown list or rule is not a flag. A leading space stops the parser from reading it as one. */
const escapeListPrompt = (arg: string): string => (/^-+\s/.test(arg) ? ` ${arg}` : arg);

type Choose = (command: (flags: Flags) => Promise<number>) => void;

function addCommands(program: Command, choose: Choose): void {
  program
    .command('tool [name] [json]')
    .description('run one tool with no model; alone, list them')
    .option('--override', 'override a check that only you can override, such as a false alarm about a secret')
    .action((name, json, { override }) =>
      choose(async (flags) => (await import('./tool.ts')).tool({ name, json, override }, flags)),
    );
  program
    .command('explain <command>')
    .description('give the verdict on a shell command, and why')
    .action((command) => choose(async (flags) => (await import('./explain.ts')).explain(command, flags)));
  for (const [name, description] of [
    ['undo', 'put back what the last turn changed'],
    ['redo', 'reverse the last undo'],
  ] as const) {
    const command = program
      .command(name)
      .description(description)
      .option('-f, --force', 'even over lines that changed since')
      .option('--session <id>', 'only in this conversation')
      .option('--dry-run', 'list what would change, and change nothing')
      .action((options) => choose(async (flags) => (await import('./restore.ts')).restore(name, options, flags)));
    if (name === 'redo') continue;
    command
      .option('--keep <path>', 'leave this file or folder as it is (repeatable)', repeatable)
      .option('--rest', 'restore the files that the last undo left');
  }
  program
    .command('sessions')
    .description("list this folder's conversations")
    .action(() => choose(async (flags) => (await import('./sessions.ts')).sessions(flags)));
  program
    .command('acp')
    .description('work inside an editor, over the Agent Client Protocol on stdio')
    .action(() => choose(async (flags) => (await import('./acp.ts')).acp(flags)));
  program
    .command('doctor')
    .description('check the sandbox, git, ripgrep, storage, the settings and the model')
    .action(() => choose(async (flags) => (await import('./doctor.ts')).doctor(flags)));
  program
    .command('new-tool <name>')
    .description('write a new tool package')
    .action((name) => choose(async (flags) => (await import('./new-tool.ts')).newTool(name, workspaceOf(flags))));

  program
    .command('caches')
    .description("list each project's cache of what tools wrote in the sandbox")
    .action(() => choose(async () => (await import('./caches.ts')).listCaches()))
    .command('clear')
    .description("remove this project's cache")
    .option('--all', "remove every project's")
    .action(({ all = false }) => choose(async (flags) => (await import('./caches.ts')).clearCaches(all, flags)));

  addMcpCommands(program, choose);
}

function addMcpCommands(program: Command, choose: Choose): void {
  const mcp = program.command('mcp').description('manage MCP servers, or serve the tools as one');
  const servers = () => import('./mcp-servers.ts');
  const scope = (help: string): Option => new Option('-s, --scope <scope>', help).choices(['local', 'project', 'user']);
  mcp
    .command('add <name> <url-or-command...>')
    .description('add a server; put -- before a command that has options')
    .showHelpAfterError('Write `helve mcp add NAME URL`, or `helve mcp add NAME -- COMMAND ARGS...`.')
    .addOption(scope('local (the default) is this project for you alone, project is .mcp.json, user is every project'))
    .addOption(new Option('-t, --transport <type>', 'the default is http for a URL').choices(['stdio', 'http', 'sse']))
    .option('-e, --env <NAME=VALUE>', "a variable for the server's program (repeatable)", repeatable)
    .option('-H, --header <header>', 'an HTTP header, as "Name: value" (repeatable)', repeatable)
    .option('-C, --cwd <dir>', "the project's folder")
    .configureHelp({ showGlobalOptions: false })
    .action((name, words, options) =>
      choose(async (flags) => (await servers()).add(name, words, { ...flags, ...options })),
    );
  mcp
    .command('remove <name>')
    .description('remove a server')
    .addOption(scope('needed only if several scopes have the name'))
    .action((name, options) => choose(async (flags) => (await servers()).remove(name, options.scope, flags)));
  for (const [action, description] of [
    ['login', 'log in to a server with OAuth, in your browser'],
    ['logout', "delete a server's stored login"],
  ] as const) {
    mcp
      .command(`${action} <name>`)
      .description(description)
      .action((name) => choose(async (flags) => (await servers())[action](name, flags)));
  }
  mcp
    .command('serve')
    .description('offer the tools, with their guards, over stdio')
    .option('--tools <names>', 'only these, separated by commas')
    .action(({ tools }) => choose(async (flags) => (await import('./mcp.ts')).serve(tools, flags)));
  mcp
    .command('list')
    .description('start the configured servers, and show their state')
    .action(() => choose(async (flags) => (await import('./mcp.ts')).list(flags)));
}
