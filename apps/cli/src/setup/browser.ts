import { spawn } from 'node:child_process';

/** Opens an http or https address, as one argument and with no shell. It may fail silently, so show the address too. */
export function openInBrowser(url: string): void {
  const program = process.env.BROWSER || (process.platform === 'darwin' ? 'open' : 'xdg-open');
  spawn(program, [url], { cwd: '/', stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}
