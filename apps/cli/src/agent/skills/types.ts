/** A skill or a custom command, as its file was when Helve started. */
export interface SkillDefinition {
  name: string;
  description: string;
  argumentHint?: string;
  /** The names of the positional arguments, for `$name`. */
  argumentNames: readonly string[];
  body: string;
  file: string;
  /** The real path of the folder that holds a skill's own files. A command has none. */
  folder?: string;
  isForModel: boolean;
  isForUser: boolean;
  /** Rules that apply from when it is loaded until the turn ends. `allowedTools` holds only confirmed ones. */
  allowedTools: readonly string[];
  disallowedTools: readonly string[];
  /** The inline commands of the body that the user has confirmed. */
  confirmedCommands: readonly string[];
}

/** A slash command that expands to a prompt. */
export interface PromptCommand {
  name: string;
  description: string;
  argumentHint?: string;
}
