import type { CommitSettings } from './types.ts';

export const promptFor = ({ maxSubjectLength }: CommitSettings): string => `\
Makes a git commit. Use it instead of \`git commit\`, and only when asked.
With files, commits just those paths as on disk (no \`git add\`; for a rename, name both); other \
staged work stays staged. Without, commits what is staged.
scope "mine" commits only your changes to files; "all" adds other people's, if the user wants.
Message: an imperative subject of at most ${maxSubjectLength} characters, in the repository's \
style, a blank line, and why.
Set amend, noVerify or author only when told to.
If a hook fails, nothing was committed: fix the cause and retry, without amend or noVerify.
If a secret is found, remove it or tell the user; never commit it another way.`;
