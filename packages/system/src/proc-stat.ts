interface ProcStat {
  /** It has ended, and nobody has reaped it yet. */
  isZombie: boolean;
  parent: number;
  group: number;
  /** In clock ticks since the boot. It tells a process from a later one with the same id. */
  startTime: string;
  /** Bit sets, with signal 1 as the lowest bit. */
  ignoredSignals: number;
  handledSignals: number;
}

/** Reads the text of Linux's `/proc/PID/stat`. */
export function parseProcStat(text: string): ProcStat {
  // The program's name comes before these, and may itself hold spaces and parentheses.
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  return {
    isZombie: fields[0] === 'Z',
    parent: Number(fields[1]),
    group: Number(fields[2]),
    startTime: String(fields[19]),
    ignoredSignals: Number(fields[30]),
    handledSignals: Number(fields[31]),
  };
}
