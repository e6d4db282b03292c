import type { Restoration } from '@helve/checkpoint';
import { messageOf } from '@helve/core';
import { safeText, style } from '@helve/ui';
import type { ReactNode } from 'react';
import { MARGIN } from '../dialogs/dialog.ts';
import { FRAME_ROWS, InkDialog } from '../dialogs/ink-dialog.tsx';
import { ListCursor } from '../dialogs/list.tsx';
import type { Scroller } from '../dialogs/scroller.ts';
import type { Keypress } from '../screen/keys.ts';
import type { Size } from '../screen/painter.ts';
import { describePlan } from './changes.tsx';
import type { Review, ReviewedFile } from './review.ts';
import { FileList, HunkView, hunkScroller, isReverted, RefusalView } from './views.tsx';

/** The keys of `/review`. It shows the list of files, or one hunk of the selected file. */
export class ReviewDialog extends InkDialog {
  readonly #review: Review;
  readonly #close: () => void;
  #cursor: ListCursor;
  #open: { hunk: number; scroller: Scroller } | undefined;
  #refusal: { message: string; force(): Promise<void> } | undefined;
  #status = '';
  /** Each key waits for the one before it, because a revert renumbers the hunks. */
  #keys: Promise<void> = Promise.resolve();
  #isClosed = false;
  #height = 1;

  constructor(review: Review, close: () => void) {
    super();
    this.#review = review;
    this.#close = close;
    this.#cursor = new ListCursor(review.files.length);
  }

  protected onKey(key: Keypress): void {
    this.#keys = this.#keys
      .then(async () => {
        if (this.#isClosed) return;
        this.#status = '';
        await this.#handle(key);
        await this.#compareVisibleFiles();
      })
      .catch((error) => {
        this.#status = style.bad(safeText(messageOf(error)).replaceAll('\n', ' '));
      })
      .then(() => this.invalidate());
  }

  protected render({ columns, rows }: Size): ReactNode {
    const { index, length } = this.#cursor;
    const reviewed = this.#review.files[index];
    const status = this.#status;
    this.#height = Math.max(1, rows - FRAME_ROWS);
    if (this.#refusal) return <RefusalView message={this.#refusal.message} />;
    if (!this.#open || !reviewed)
      return <FileList review={this.#review} cursor={this.#cursor} height={this.#height} status={status} />;
    const { hunk, scroller } = this.#open;
    const body = scroller.rows(
      { columns: columns - MARGIN.length, rows: this.#height - 1 },
      '↑/↓ or PgUp/PgDn scrolls',
    );
    return (
      <HunkView reviewed={reviewed} place={`file ${index + 1} of ${length}`} hunk={hunk} rows={body} status={status} />
    );
  }

  async #handle(key: Keypress): Promise<void> {
    const name = key.name === 'text' ? key.text : key.name;
    const refusal = this.#refusal;
    const reviewed = this.#review.files[this.#cursor.index];
    this.#refusal = undefined;
    if (refusal) return name === 'f' ? refusal.force() : undefined;
    if (name === 'u') return this.#redo();
    if (name === 'q' || (name === 'escape' && !this.#open)) {
      this.#isClosed = true;
      return this.#close();
    }
    if (this.#open && reviewed) return this.#handleInHunk(name, reviewed, this.#open);
    if (name === 'tab') {
      await this.#review.load(this.#review.scope === 'conversation' ? 'lastTurn' : 'conversation');
      this.#cursor = new ListCursor(this.#review.files.length);
    } else if (this.#cursor.press(key) || !reviewed || isReverted(reviewed)) return;
    else if (name === 'enter' || name === 'right') await this.#show(this.#cursor.index, 0);
    else if (name === 'r' || name === 'R') await this.#revert(reviewed, undefined);
    else if (name === 'k' || name === 'K') {
      this.#review.keep(reviewed);
      await this.#nextFile();
    }
  }

  async #handleInHunk(
    name: string,
    reviewed: ReviewedFile,
    { hunk, scroller }: { hunk: number; scroller: Scroller },
  ): Promise<void> {
    const hunkOrFile = reviewed.diff?.hunks.length ? hunk : undefined;
    if (name === 'k' || name === 'K') this.#review.keep(reviewed, name === 'k' ? hunkOrFile : undefined);
    if (name === 'escape') this.#open = undefined;
    else if (name === 'r' || name === 'R') await this.#revert(reviewed, name === 'r' ? hunkOrFile : undefined);
    else if (name === 'K') await this.#nextFile();
    else if (name === 'k' || name === 'right' || name === 'enter') await this.#show(this.#cursor.index, hunk + 1);
    else if (name === 'left') await this.#show(this.#cursor.index, hunk - 1);
    else scroller.press({ name: name === ' ' ? 'pagedown' : name, text: '' });
  }

  /** A hunk beyond either end of the file leads to the adjacent file, and after the last file to the list. */
  async #show(index: number, hunk: number): Promise<void> {
    const step = hunk < 0 ? -1 : 1;
    this.#open = undefined;
    for (let at = index, reviewed = this.#review.files[at]; reviewed; reviewed = this.#review.files[at]) {
      reviewed.diff ??= await reviewed.file.diff();
      const last = Math.max(0, reviewed.diff.hunks.length - 1);
      const wanted = at === index ? hunk : step > 0 ? 0 : last;
      if (!isReverted(reviewed) && wanted >= 0 && wanted <= last) {
        this.#cursor.moveTo(at);
        this.#open = { hunk: wanted, scroller: hunkScroller(reviewed, wanted) };
        return;
      }
      at += step;
    }
  }

  async #nextFile(): Promise<void> {
    if (this.#open) await this.#show(this.#cursor.index + 1, 0);
    else this.#cursor.moveTo(this.#cursor.index + 1);
  }

  async #revert(reviewed: ReviewedFile, hunk: number | undefined, force = false): Promise<void> {
    const result = await this.#review.revert(reviewed, hunk, force);
    if (!result.ok) return this.#refuse(result, () => this.#revert(reviewed, hunk, true));
    this.#status = `${style.warning(`Reverted the ${hunk === undefined ? 'file' : 'hunk'}.`)} u brings it back.`;
    await (hunk === undefined ? this.#nextFile() : this.#show(this.#cursor.index, hunk));
  }

  async #redo(force = false): Promise<void> {
    const target = this.#review.reverts.at(-1);
    const result = await this.#review.redo(force);
    if (!target || !result) return;
    if (!result.ok) return this.#refuse(result, () => this.#redo(true));
    const index = this.#review.files.findIndex(({ file }) => file.path === target.path);
    this.#status = `Brought back the ${target.hunk === undefined ? 'file' : 'hunk'}.`;
    this.#cursor = new ListCursor(this.#review.files.length, index);
    if (this.#open) await this.#show(index, target.hunk ?? 0);
  }

  #refuse(result: Restoration, force: () => Promise<void>): void {
    this.#refusal = { message: describePlan(result), force };
  }

  async #compareVisibleFiles(): Promise<void> {
    const top = this.#cursor.scrollIntoView(this.#height);
    for (const reviewed of this.#review.files.slice(top, top + this.#height))
      reviewed.diff ??= await reviewed.file.diff();
  }
}
