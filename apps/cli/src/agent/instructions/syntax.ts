// The parts of an instruction file that are not plain text for the model.

/** The alternatives end at the end of the text too, so that unclosed ones take linear time. */
const FENCE = /^[ \t]*(?<mark>```|~~~).*?(?:^[ \t]*\k<mark>.*?$|(?!.))/.source;
const BLOCK_COMMENT = /^[ \t]*<!--.*?(?:(?<closed>-->[ \t]*\n?)|(?!.))/.source;
const FENCE_OR_COMMENT = new RegExp(`${FENCE}|${BLOCK_COMMENT}`, 'gms');
const CODE = new RegExp(`${FENCE}|\`[^\`\\n]*\``, 'gms');

/** Comments that start a line are for people. Those in code blocks stay. */
export const withoutComments = (text: string): string =>
  text.replace(FENCE_OR_COMMENT, (match, _mark, closed) => (closed ? '' : match));

/** The words after `@`, outside code. Many are not files, such as `@types/node`. */
export const mentionsIn = (text: string): string[] =>
  [...text.replace(CODE, ' ').matchAll(/(?<=^|[\s(*])@((?:\\ |[^\s#)*,;])+)/g)].map(([, word = '']) =>
    word.replaceAll('\\ ', ' ').replace(/[.:!?]{1,3}$/, ''),
  );

/** Splits at the commas outside braces. */
export const splitGlobs = (text: string): string[] =>
  (text.match(/(?:\{[^{}]*\}|[^,])+/g) ?? []).map((glob) => glob.trim()).filter(Boolean);
