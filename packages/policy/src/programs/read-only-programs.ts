// The programs that can be read-only, each with the flags that keep it read-only. Any other flag needs approval. Every
// row needs an example in `test/examples/read-only-programs.ts`.

import { textsOf } from '../command/args.ts';
import type { FileSelection } from '../command/types.ts';
import type { FlagList, ParsedOptions } from './options.ts';
import { awkOnlyPrints, jqOnlyPrints, sedOnlyPrints } from './print-only-scripts.ts';

export interface ReadOnlyProgram {
  flags: FlagList;
  /**
   * What the operands are: files whose `content` it shows (the default), files whose `names` or sizes it shows, or
   * plain `text`.
   */
  operands?: 'content' | 'names' | 'text';
  /** No argument can make the program write or show file content, so computed arguments are safe. */
  allowsComputedArgs?: boolean;
  /** The first operand is a pattern or a script, unless one of these flags supplies it instead. */
  script?: { flags: string[]; onlyPrints?: (script: string) => boolean };
  /** Which files the program reads, if these options make it search folders. */
  selection?: (options: ParsedOptions) => FileSelection | undefined;
  /** An additional condition for being read-only. */
  when?: (options: ParsedOptions) => boolean;
}

const atMost =
  (count: number) =>
  ({ operands }: ParsedOptions): boolean =>
    operands.length <= count && !operands.some((arg) => arg.computed?.maySplit);
const globsOf = (options: ParsedOptions, ...flags: string[]): string[] | undefined => {
  const globs = textsOf(options.valuesOf(...flags));
  return globs.length > 0 && !globs.some((glob) => /[!{$/]/.test(glob)) ? globs : undefined;
};

const textOnly = (flags: FlagList): ReadOnlyProgram => ({ flags, operands: 'text', allowsComputedArgs: true });
const checksum: ReadOnlyProgram = { flags: '-bt -a= --tag' };
const headOrTail: ReadOnlyProgram = { flags: '-# -qvzfF -nc= --lines= --bytes= --quiet --silent --verbose' };

const grep: ReadOnlyProgram = {
  flags: `-# -EFGPiyvwxclLoqsbHhnTZzaIUrR -emABCd= -f< --color? --colour? --regexp= --file< --include= --exclude=
    --exclude-dir= --recursive --line-number --ignore-case --invert-match --word-regexp --line-regexp --count
    --files-with-matches --files-without-match --only-matching --quiet --no-messages --with-filename --no-filename
    --extended-regexp --fixed-strings --perl-regexp --max-count= --context= --after-context= --before-context= --null
    --text --binary-files= --line-buffered --no-group-separator --null-data --byte-offset --group-separator=`,
  script: { flags: ['-e', '-f', '--regexp', '--file'] },
  selection(options) {
    if (!options.has('-r', '-R', '--recursive', '-d', '--directories', '--dereference-recursive')) return undefined;
    const [first] = [...options.flags.keys()].filter((flag) => flag === '--include' || flag === '--exclude');
    return {
      // After a leading --exclude, grep takes the files that no pattern matches.
      names: first === '--include' ? globsOf(options, '--include') : undefined,
      except: options.has('--include') ? undefined : globsOf(options, '--exclude'),
      links: options.has('-R', '--dereference-recursive') ? 'all' : undefined,
    };
  },
};

const fd: ReadOnlyProgram = {
  flags: `-HIusigFap01 -etdES= --hidden --no-ignore --ignore-case --glob --fixed-strings --absolute-path --full-path
    --extension= --type= --max-depth= --exclude= --max-results= --changed-within= --color=`,
  operands: 'names',
  script: { flags: [] },
};

const awk: ReadOnlyProgram = { flags: '-Fv=', script: { flags: [], onlyPrints: awkOnlyPrints } };

const WITHOUT_FLAGS = 'true false : sleep expr whoami arch lscpu sw_vers groups uptime tty locale yes';

export const READ_ONLY_PROGRAMS: Readonly<Record<string, ReadOnlyProgram>> = {
  ...Object.fromEntries(WITHOUT_FLAGS.split(' ').map((name) => [name, textOnly('')])),
  pwd: textOnly('-LP'),
  nproc: textOnly('--all'),
  lsb_release: textOnly('-acdirs'),
  mktemp: { flags: '-d', operands: 'text', when: atMost(0) },
  basename: textOnly('-az -s='),
  dirname: textOnly('-z'),
  seq: textOnly('-# -w -sf='),
  tr: textOnly('-cCdst --delete --squeeze-repeats --complement'),
  which: textOnly('-as'),
  whereis: textOnly('-bms'),
  type: textOnly('-afptP'),
  command: { flags: '-vV', operands: 'text', when: ({ has }) => has('-v', '-V') },
  id: textOnly('-ugGnr'),
  uname: textOnly('-asnrvmpio --all'),
  getconf: textOnly('-a'),
  printenv: textOnly('-0'),
  env: { flags: '-0', operands: 'text', when: atMost(0) },
  free: textOnly('-bkmghtw'),
  df: textOnly('-ahHiklmPT --total'),
  ps: textOnly('-AaefFHlwxj -opuUC= --sort= --no-headers --forest --ppid='),
  pgrep: textOnly('-aflxcnoi -uP='),
  lsof: { flags: '-nPta -is? -pc=', operands: 'text' },
  ss: { flags: '-tulnpaxH46', operands: 'text' },
  netstat: textOnly('-tulnpar'),

  wait: { flags: '', operands: 'text' },
  jobs: { flags: '-lp', operands: 'text' },
  hostname: { flags: '-sfiI', operands: 'text', when: atMost(0) },
  date: {
    flags: '-uR -I? -dr= --utc --date= --iso-8601? --rfc-3339=',
    operands: 'text',
    when: ({ operands }) => operands.every(({ text }) => text.startsWith('+')),
  },

  ls: {
    flags: `-1aAbBcCdfFgGhHiklLmnNopqQrRsStTuUvxX@ -Iw= --all --almost-all --color? --human-readable --recursive --reverse
      --directory --classify --group-directories-first --full-time --sort= --time= --time-style= --ignore=`,
    operands: 'names',
    allowsComputedArgs: true,
  },
  stat: { flags: '-Ltfx -c= --format= --printf=', operands: 'names', allowsComputedArgs: true },
  realpath: { flags: '-emsqLP --relative-to=', operands: 'names', allowsComputedArgs: true },
  readlink: { flags: '-femn', operands: 'names', allowsComputedArgs: true },
  du: {
    flags: '-abchkmsxL -d= --max-depth= --exclude= --apparent-size --summarize --human-readable',
    operands: 'names',
  },
  tree: {
    flags: '-adfiFChpsugDtrnQ -LIP= --dirsfirst --noreport --gitignore --prune --du --charset= --filelimit=',
    operands: 'names',
  },
  wc: { flags: '-clmwL --lines --words --bytes --chars', operands: 'names' },
  file: { flags: '-biLhkI --mime --mime-type --mime-encoding --brief', operands: 'names' },

  cat: { flags: '-AbeEnstTuv --number --show-all' },
  head: headOrTail,
  tail: headOrTail,
  tac: { flags: '-s=' },
  rev: { flags: '' },
  nl: { flags: '-bnwsvi=' },
  cut: { flags: '-sz -bcdf= --complement --delimiter= --fields= --characters= --output-delimiter=' },
  paste: { flags: '-s -d=' },
  join: { flags: '-i -12ajtevo=' },
  comm: { flags: '-123i' },
  column: { flags: '-tx -sco=' },
  fold: { flags: '-bs -w=' },
  fmt: { flags: '-# -su -w=' },
  expand: { flags: '-i -t=' },
  cmp: { flags: '-bls -ni=' },
  od: { flags: '-abcdxov -AtNj= -w?' },
  hexdump: { flags: '-Cbcdxv -nse=' },
  strings: { flags: '-# -a -nte=' },
  xxd: { flags: '-bpiu -lscg=', when: atMost(1) },
  base64: { flags: '-dD -w= --decode' },
  zcat: { flags: '-f' },
  iconv: { flags: '-cl -ft=' },
  shuf: { flags: '-n=' },
  fd,
  fdfind: fd,
  md5: { flags: '-qr' },
  md5sum: checksum,
  sha1sum: checksum,
  sha256sum: checksum,
  sha512sum: checksum,
  shasum: checksum,
  cksum: checksum,
  sort: {
    flags: `-bdfghiMnrRsuVzcC -kt= --reverse --unique --numeric-sort --human-numeric-sort --version-sort --key=
      --field-separator= --stable --ignore-case --check`,
  },
  uniq: { flags: '-cdDiuz -fsw= --count --repeated --unique --ignore-case', when: atMost(1) },
  diff: {
    flags: `-abBciNpqrstuwyZ -UCxIW= --brief --recursive --unified? --color? --exclude= --new-file --side-by-side
      --suppress-common-lines --ignore-all-space --strip-trailing-cr`,
    // Even without -r it compares the files in two folders.
    selection: () => ({ links: 'all' }),
  },
  grep,
  egrep: grep,
  fgrep: grep,
  rg: {
    flags: `-FPiSsvwxclLoqbHInNaUu0p. -emABCgtTMrjdE= -f< --regexp= --file< --glob= --iglob= --type= --type-not=
      --type-list --files --files-with-matches --files-without-match --count --count-matches --hidden --no-ignore
      --no-ignore-vcs --follow --line-number --no-line-number --column --heading --no-heading --with-filename
      --no-filename --ignore-case --smart-case --case-sensitive --fixed-strings --word-regexp --invert-match
      --only-matching --multiline --multiline-dotall --pcre2 --context= --after-context= --before-context= --max-count=
      --max-depth= --max-columns= --max-filesize= --replace= --sort= --sortr= --color= --json --vimgrep --stats --trim
      --quiet --null --text --no-messages --no-config --type-add= --pretty --no-ignore-parent --no-ignore-dot
      --crlf --passthru --line-regexp --engine= --context-separator= --max-columns-preview --include-zero --no-unicode`,
    script: { flags: ['-e', '-f', '--regexp', '--file', '--files'] },
    selection: (options) => ({
      names: options.has('--iglob') ? undefined : globsOf(options, '-g', '--glob'),
      // Ripgrep also searches dot files that match a glob or a type.
      skipsDotFiles: !options.has('--hidden', '-.', '-u', '-g', '--glob', '--iglob', '-t', '--type'),
      links: options.has('-L', '--follow') ? 'all' : undefined,
    }),
  },
  sed: {
    flags: '-nErsuz -e= --quiet --silent --regexp-extended --expression=',
    script: { flags: ['-e', '--expression'], onlyPrints: sedOnlyPrints },
  },
  awk,
  gawk: awk,
  mawk: awk,
  jq: {
    flags: `-rjcnseSaCMR --raw-output --compact-output --null-input --slurp --sort-keys --exit-status --raw-input --tab
      --join-output --monochrome-output
      --indent= --arg== --argjson==`,
    script: { flags: [], onlyPrints: jqOnlyPrints },
  },
};
