// Recognises the toolchain commands, such as `node --version`, that print information without building or changing
// anything.
import { isOneOf } from '../command/lookup.ts';

/** Yarn, pytest and gradle are not listed, because they load the project's own code even to print a version. */
const TOOLCHAINS = `node npm npx pnpm bun deno tsc python pip uv ruff ruby gem perl php go cargo rustc rustup java javac
  dotnet gcc g++ cc clang make cmake docker podman gh curl wget bash zsh tar unzip psql mysql sqlite3 redis-server`;

const NAME = String.raw`[\w@][\w@/.-]*`;
const QUERIES = [
  String.raw`\S+ --(version|help)`,
  '(node|npm|pnpm|bun|tsc|ruby|perl|php|docker) -v',
  '(python|pip|cargo|rustc) -v?V',
  'javac? -version',
  '(go|docker compose) version',
  String.raw`npm (ls|list|explain|why|root|prefix|pkg get)( (-g|--(all|json|depth[= ]\d+|omit=\w+)|${NAME}))*`,
  'npm (run|config get (registry|prefix))',
  String.raw`pip (list|freeze|check|show)( (-f|--format=\w+|${NAME}))*`,
  String.raw`(tar -?[vzjJ]*t[vzjJ]*f|unzip -l) (\./)?\w([\w/-]|\.(?!\.))*`,
  'go env( [A-Z][A-Z0-9_]*)*',
  String.raw`go (list|doc)( (-(m|all|src|short|json|deps)|\./[\w/.-]*|${NAME}))*`,
].map((form) => new RegExp(`^(${form})$`));

/** `isKnown` means that the program is in the read-only table, so its `--version` and `--help` are safe too. */
export function isToolchainQuery(name: string, words: readonly string[], isKnown: boolean): boolean {
  const program = name.replace(/^(python|pip)[\d.]+$/, '$1');
  if (words.length > 8 || !(isKnown || isOneOf(program, TOOLCHAINS))) return false;
  const line = [program, ...words].join(' ');
  return line.length < 500 && QUERIES.some((query) => query.test(line));
}
