import { createContext, type ReactNode, use } from 'react';
import { Rows, useColumns } from './draw.tsx';
import { Prose } from './Prose.tsx';

/** Lays out untrusted Markdown as safe rows. The host supplies it, so that views need no Markdown parser. */
export const MarkdownLayout = createContext<((text: string, columns: number) => string[]) | undefined>(undefined);

/** Untrusted Markdown. Helve's terminal formats it like a reply, and other hosts show it as `Prose`. */
export function Markdown({ text }: { text: string }): ReactNode {
  const layOut = use(MarkdownLayout);
  const columns = useColumns();
  return layOut ? <Rows rows={layOut(text, columns)} /> : <Prose text={text} />;
}
