import { ToolError } from '@helve/core';

export const interrupted = (): ToolError => new ToolError('The call was interrupted before it finished.');

export function stopIfAborted(signal: AbortSignal): void {
  if (signal.aborted) throw interrupted();
}

/** Waits for `work`, but for no more than `graceMs` after an abort: code that ignores its signal cannot block the caller. */
export async function unlessAborted<Value>(
  work: Value | Promise<Value>,
  signal: AbortSignal,
  graceMs = 0,
): Promise<Value> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let giveUp = (): void => {};
  const abandoned = new Promise<never>((_, reject) => {
    giveUp = () => {
      timer = setTimeout(() => reject(interrupted()), graceMs);
    };
  });
  if (signal.aborted) giveUp();
  else signal.addEventListener('abort', giveUp, { once: true });
  try {
    return await Promise.race([work, abandoned]);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', giveUp);
  }
}
