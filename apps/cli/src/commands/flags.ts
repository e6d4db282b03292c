import { EFFORTS } from '@helve/model';
import { PERMISSION_MODES } from '@helve/policy';
import { InvalidArgumentError, Option } from 'commander';
import { INPUT_FORMATS, OUTPUT_FORMATS } from '../setup/flags.ts';
import { SANDBOX_MODES } from '../setup/settings/fields.ts';

export const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function positive(isValid: (value: number) => boolean, expected: string): (text: string) => number {
  return (text) => {
    if (Number(text) > 0 && isValid(Number(text))) return Number(text);
    throw new InvalidArgumentError(`Expected ${expected} above 0.`);
  };
}

function uuid(text: string): string {
  if (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)) return text;
  throw new InvalidArgumentError('Expected a UUID, such as uuidgen prints.');
}

export const options = (): Option[] => [
  new Option('-p, --print', 'answer one request and exit; piped input joins the prompt'),
  new Option('-C, --cwd <dir>', 'work in this folder'),
  new Option('--worktree <name>', 'work in a git worktree and branch of this name, created if needed'),
  new Option('--model <name>', 'an id, sonnet, opus, haiku, or one such as openai:ID or ollama:ID'),
  new Option('--base-url <url>', "another server for the model's API, such as llama.cpp"),
  new Option('--effort <level>', 'how hard the model thinks').choices(EFFORTS),
  new Option('--system-prompt <text>', "replace Helve's own part of the system prompt"),
  new Option('--append-system-prompt <text>', 'add to the system prompt'),
  new Option('--output-format <format>', 'what -p, tool and sessions print').choices(OUTPUT_FORMATS),
  new Option('--input-format <format>', 'how -p reads standard input').choices(INPUT_FORMATS),
  new Option('--json-schema <json>', 'with -p: answer with an object that matches this schema'),
  new Option('--verbose', 'accepted for Claude Code scripts; it changes nothing'),
  new Option('--max-turns <n>', 'stop after this many replies').argParser(positive(Number.isInteger, 'a whole number')),
  new Option('--max-budget-usd <n>', 'stop once this much is spent').argParser(positive(Number.isFinite, 'a number')),
  new Option('--permission-mode <mode>', 'what runs without approval').choices(PERMISSION_MODES),
  new Option('--dangerously-skip-permissions', 'the same as --permission-mode bypassPermissions'),
  new Option('--allowedTools <rules>', 'allow rules, such as "Edit,Bash(npm test *)"').argParser(repeatable),
  new Option('--disallowedTools <rules>', 'deny rules; --allowed-tools and --disallowed-tools work too').argParser(
    repeatable,
  ),
  new Option('--add-dir <dir>', 'treat another folder as part of the workspace').argParser(repeatable),
  new Option('--sandbox <mode>', 'whether commands are sandboxed').choices(SANDBOX_MODES),
  new Option('--trust', "accept this project's set-up, and yours in ~/.claude, as they are now"),
  new Option('-c, --continue', 'continue the latest conversation in this folder').conflicts('resume'),
  new Option('-r, --resume [id]', 'resume a conversation, or choose one'),
  new Option('--session-id <uuid>', 'the id for the new conversation').argParser(uuid),
  new Option('--fork-session', 'with -c or -r: continue in a copy'),
  new Option('--settings <file-or-json>', 'more settings, for this run').argParser(repeatable),
  new Option('--mcp-config <file-or-json>', 'start these MCP servers').argParser(repeatable),
  new Option('--tool <module>', 'load a tool from a path or a package').argParser(repeatable),
];
