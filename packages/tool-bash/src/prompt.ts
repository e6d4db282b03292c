const TMP = process.platform === 'darwin' ? '/tmp is read-only' : '/tmp is private';

export const PROMPT = `Runs a bash command; gives both output streams and the exit code. Prefer Read, Edit, Glob and Grep for files.
- The working folder persists across calls; variables and functions do not. There is no stdin, terminal or editor.
- Long output keeps its head, tail and failure lines, and is saved to a file. Do not pipe tests into tail or grep: that hides the exit code.
- For a server or a long task set run_in_background, then use Job.
- In the sandbox, commands write only in the workspace and $TMPDIR (which the file tools share), ${TMP}, and credentials are hidden. Commands share a loopback, and reach other hosts through a proxy. The user is asked about a new host, gh or git push, so just run them. Job says if the user can reach a job's port. If a result says the sandbox caused a failure, set dangerouslyDisableSandbox, which asks the user. Never use it to bypass a refusal.`;
