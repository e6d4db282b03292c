import type { CommitSettings } from './types.ts';

export const promptFor = ({ maxSubjectLength }: CommitSettings): string => `\
Makes a git commit. Use it instead of \`git commit\`, and only when the user asks for a commit.
With files, commits just those paths as they are on disk (no \`git add\` needed; for a rename, name both), and other \
staged work stays staged. Without, commits what is staged.
scope "mine" commits only your changes to files; "all" includes other people's lines too, if the user wants that.
Message: an imperative subject of at most ${maxSubjectLength} characters that says what changed, in the repository's \
style; then a blank line and why.
Set amend, noVerify or author only when told to.
If a hook fails, nothing was committed: fix the cause and call again, without amend or noVerify.
If a secret is found, take it out or tell the user; never commit it another way.`;
