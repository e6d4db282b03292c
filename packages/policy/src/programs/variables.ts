// Identifies the environment variables that can change which code a command runs.
import type { ShellVariable } from '../command/types.ts';

/** Variables that bash itself sets, or uses for word splitting, evaluation or `cd`. */
const SHELL_SETTINGS =
  /^(_|IFS|PS[0-4]|CDPATH|(OLD)?PWD|GLOB\w+|EXECIGNORE|OPTIND|S?RANDOM|SECONDS|LINENO|HISTCMD|E?UID|PPID|GROUPS|FUNCNAME|PIPESTATUS|DIRSTACK|EPOCH\w+|SHELLOPTS|POSIXLY_CORRECT|BASH(?!_ENV$)\w*)$/;

/**
 * Variables that load code, or load a configuration that can. They may already be exported, so a plain assignment
 * affects later commands.
 */
const CODE_LOADING_NAMES = [
  /^(PATH|HOME|SHELL|ENV|BASH_ENV|ZDOTDIR|TMPDIR|PAGER|EDITOR|VISUAL|BROWSER|CC|CXX|CPP|LD|AR|CLASSPATH|LOCPATH)$/,
  /^(LD_|DYLD_|GCONV_|XDG_|GIT_|SSH_|LESS|RIPGREP_|GREP_OPTIONS|AWK|OPENSSL_|MAKE)/,
  /^(NODE_(OPTIONS|PATH|REPL_)|npm_config_|NPM_CONFIG_|YARN_|PNPM_|COREPACK_|BUN_|DENO_)/,
  /^(PYTHON|PYTEST_|PIP_|UV_|PERL|RUBY|GEM_|BUNDLE_|LUA_|PHP|DOTNET_STARTUP)/,
  /^(CARGO_|RUSTC|RUSTUP_|RUST(DOC)?FLAGS|GO(FLAGS|ROOT|PATH|PROXY|ENV|TOOLCHAIN)|_?JAVA_|JDK_|MAVEN_|GRADLE_|DOCKER_HOST)/,
];

/** Names that suggest the variable loads code. */
const LIKELY_CODE_LOADING_NAME =
  /(PATH|HOME|OPTIONS|OPTS?|FLAGS|CONFIG(_FILE|_DIR)?|CONF|[A-Z]RC|CMD|COMMAND|PROGRAM|PAGER|EDITOR|SHELL|WRAPPER|ASKPASS|PRELOAD|PLUGINS?|HOOKS?|_BIN|_EXE\w*|_RSH)$/;

const HARMLESS = [
  /^GIT_((AUTHOR|COMMITTER)_(NAME|EMAIL|DATE)|TERMINAL_PROMPT|OPTIONAL_LOCKS|MERGE_AUTOEDIT|LFS_SKIP_SMUDGE)=/,
  /^(PYTHON(UNBUFFERED|DONTWRITEBYTECODE|HASHSEED|IOENCODING|UTF8|FAULTHANDLER|DEVMODE)|PYTEST_DISABLE_PLUGIN_AUTOLOAD)=/,
  /^CARGO_(TERM_COLOR|INCREMENTAL|BUILD_JOBS|NET_OFFLINE)=/,
  /^(\w+_)?(DB|DATABASE|SQLITE|DATA|FILE|LOG|INPUT|OUT|OUTPUT|BASE|PUBLIC)_PATH=/,
  /^(PYTHONWARNINGS=[a-z]*|GOPROXY=off|GOTOOLCHAIN=local|GOFLAGS=( ?-(mod|count|tags|buildvcs)=[\w,]+)*)$/,
  /^\w*(PAGER|EDITOR)=(cat|true|:|)$/,
  /^NODE_OPTIONS=( ?--(max[-_]old[-_]space[-_]size=\d+|(no|trace)-(warnings|deprecation)|enable-source-maps|openssl-legacy-provider|experimental-vm-modules))*$/,
];

export const isShellSetting = (name: string): boolean => SHELL_SETTINGS.test(name);
export const loadsCodeIfSet = (name: string): boolean => CODE_LOADING_NAMES.some((pattern) => pattern.test(name));

export function loadsCode({ name, value }: ShellVariable): boolean {
  if (!loadsCodeIfSet(name) && !LIKELY_CODE_LOADING_NAME.test(name) && (name === 'IFS' || !isShellSetting(name)))
    return false;
  return !HARMLESS.some((pattern) => pattern.test(`${name}=${value.computed ? '\0' : value.text}`));
}
