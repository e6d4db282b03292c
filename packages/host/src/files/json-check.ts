import { type TextEdit, ToolError } from '@helve/core';
import { isObject, parseJson } from '@helve/system';

/** The programs that read these files accept comments and trailing commas. */
const ALLOWS_COMMENTS =
  /(^|\/)([tj]sconfig[^/]*|\.?devcontainer|\.eslintrc|\.babelrc|deno|turbo|tslint|typedoc|\.(vscode|zed|helve)\/[^/]*)\.json$|\.jsonc$/i;

/**
 * Refuses a change that breaks a valid notebook, and returns a notice for one that breaks valid JSON. A file that was
 * already invalid is not checked, so it can be repaired in steps.
 */
export async function checkJson(path: string, before: string, edits: readonly TextEdit[]): Promise<string | undefined> {
  if (!/\.(jsonc?|ipynb)$/i.test(path)) return undefined;
  const after = applyEdits(before, edits);
  if (!/\.ipynb$/i.test(path)) {
    const isLenient = ALLOWS_COMMENTS.test(path) || parseJson(before) === undefined;
    const problem = await syntaxProblem(after, isLenient);
    if (!problem || (await syntaxProblem(before, isLenient))) return undefined;
    return `With this change, ${path} is no longer valid JSON: ${problem}.`;
  }
  const problem = await notebookProblem(after);
  if (!problem || (await notebookProblem(before))) return undefined;
  throw new ToolError(
    `This would make ${path} an invalid notebook: ${problem}. A notebook is JSON, so in a cell's source write \\" for a quote and \\n for a line break. Nothing was changed.`,
  );
}

function applyEdits(text: string, edits: readonly TextEdit[]): string {
  const pieces = edits.map((edit, index) => text.slice(edits[index - 1]?.end ?? 0, edit.start) + edit.text);
  return pieces.join('') + text.slice(edits.at(-1)?.end ?? 0);
}

async function syntaxProblem(text: string, isLenient: boolean): Promise<string | undefined> {
  if (parseJson(text) !== undefined) return undefined;
  const { visit, printParseErrorCode } = await import('jsonc-parser');
  let problem: string | undefined;
  visit(
    text,
    {
      onError(code, _offset, _length, line) {
        problem ??= `${printParseErrorCode(code)
          .replace(/\B[A-Z]/g, ' $&')
          .toLowerCase()} at line ${line + 1}`;
      },
    },
    { disallowComments: !isLenient, allowTrailingComma: isLenient },
  );
  return problem;
}

/** Checks the fields that nbformat 4 requires and that Jupyter needs in order to open the file. */
async function notebookProblem(text: string): Promise<string | undefined> {
  const notebook = parseJson(text);
  if (!isObject(notebook)) return (await syntaxProblem(text, false)) ?? 'it is not a JSON object';
  if (typeof notebook.nbformat !== 'number') return 'it has no "nbformat" number';
  if (notebook.nbformat < 4) return undefined;
  if (!Array.isArray(notebook.cells)) return 'it has no "cells" list';
  const index = notebook.cells.findIndex((cell) => !isCell(cell));
  return index < 0
    ? undefined
    : `cell ${index + 1} needs "cell_type", "metadata", text in "source", and "outputs" if it is code`;
}

const isCell = (cell: unknown): boolean =>
  isObject(cell) &&
  typeof cell.cell_type === 'string' &&
  isObject(cell.metadata) &&
  [cell.source].flat().every((line) => typeof line === 'string') &&
  (cell.cell_type !== 'code' || Array.isArray(cell.outputs));
