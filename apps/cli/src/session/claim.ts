import fs from 'node:fs';
import path from 'node:path';
import { codeOf, parseProcStat } from '@helve/core/internal';
import { Failure } from '../errors.ts';

/**
 * Makes this process the only writer of a conversation, and gives the way to let go. Each process first files a
 * claim of its own and then looks for others, so two that race may both refuse but never both write.
 */
export function claim(folder: string, id: string): () => void {
  const claims = path.join(folder, 'claims');
  fs.mkdirSync(claims, { recursive: true, mode: 0o700 });
  const own = path.join(claims, `${id}.${process.pid}.${identityOf(process.pid)}`);
  const release = (): void => fs.rmSync(own, { force: true });
  fs.writeFileSync(own, '', { mode: 0o600 });

  for (const name of fs.readdirSync(claims)) {
    const [claimed, pid, identity] = name.split('.');
    if (name === path.basename(own)) continue;
    if (identityOf(Number(pid)) !== identity) fs.rmSync(path.join(claims, name), { force: true });
    else if (claimed === id) {
      release();
      throw new Failure(
        `Conversation ${id} is open in another Helve (process ${pid}). Close it, or add --fork-session.`,
      );
    }
  }
  return release;
}

/** Undefined for a process that has ended. On Linux it is the start time, which tells a reused id from the first. */
function identityOf(pid: number): string | undefined {
  try {
    if (process.platform !== 'linux') return process.kill(pid, 0) && 'running';
    const { isZombie, startTime } = parseProcStat(fs.readFileSync(`/proc/${pid}/stat`, 'latin1'));
    return isZombie ? undefined : startTime;
  } catch (error) {
    return codeOf(error) === 'EPERM' ? 'running' : undefined;
  }
}
