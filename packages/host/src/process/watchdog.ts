import { COMMAND_GRACE_PERIODS, Watchdog } from '@helve/system';

/** Keeps every output pipe open, so that a command which prints while it cleans up is not killed by SIGPIPE. */
const OPEN_PIPES = `fd=10; for pipe in "$1"/pipes/*; do [ -p "$pipe" ] && eval "exec $((fd += 1))<>\\"\\$pipe\\""; done`;
const REMOVE_FOLDER = 'chmod -R u+rwx "$1"; rm -rf "$1"';

/**
 * Ends a host's commands and removes its scratch folder if the program exits without closing the host. Opening the
 * pipes needs bash. Where bash is missing, no command runs, so there are no pipes to open.
 */
export const startHostWatchdog = (mark: string, scratchRoot: string, bash: string | undefined): Watchdog =>
  new Watchdog({
    mark,
    gracePeriods: COMMAND_GRACE_PERIODS,
    bash,
    before: OPEN_PIPES,
    after: REMOVE_FOLDER,
    args: [scratchRoot],
  });
