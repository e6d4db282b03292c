const TMP = process.platform === 'darwin' ? '/tmp is read-only' : '/tmp is private';

export const PROMPT = `Runs a bash command; gives its output, and its exit code unless that is 0. Prefer Read, Edit, Glob and Grep for files.
- The working folder persists; variables and functions do not. No stdin, terminal or editor.
- Long output keeps its head, tail and failure lines, and is saved to a file. Piping tests into tail or grep hides the exit code, unless you set -o pipefail.
- For a server or a long task set run_in_background, then use Job.
- Sandboxed commands write only in the workspace and $TMPDIR (shared with file tools), ${TMP}, and credentials are hidden. They share a loopback, and reach other hosts by proxy. The user is asked about a new host, gh or git push, so just run them. Job says if the user can reach a job's port. If a result says the sandbox is the cause, set dangerouslyDisableSandbox, which asks the user. Never use it to bypass a refusal.`;
