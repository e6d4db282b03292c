export const OUTPUT_FORMATS = ['text', 'json', 'stream-json'] as const;
export type OutputFormat = (typeof OUTPUT_FORMATS)[number];
export const INPUT_FORMATS = ['text', 'stream-json'] as const;

/** The parsed command line. */
export interface Flags {
  print?: boolean;
  cwd?: string;
  worktree?: string;
  model?: string;
  baseUrl?: string;
  effort?: string;
  systemPrompt?: string;
  appendSystemPrompt?: string;
  inputFormat?: (typeof INPUT_FORMATS)[number];
  outputFormat?: OutputFormat;
  jsonSchema?: string;
  maxTurns?: number;
  maxBudgetUsd?: number;
  permissionMode?: string;
  dangerouslySkipPermissions?: boolean;
  allowedTools?: string[];
  disallowedTools?: string[];
  /** The last word that was taken as a rule only because it followed another. It may be the prompt instead. */
  lastRuleWord?: { flag: 'allowedTools' | 'disallowedTools'; word: string };
  addDir?: string[];
  sandbox?: string;
  trust?: boolean;
  continue?: boolean;
  /** True when no id is given. */
  resume?: string | true;
  sessionId?: string;
  forkSession?: boolean;
  settings?: string[];
  mcpConfig?: string[];
  tool?: string[];
}
