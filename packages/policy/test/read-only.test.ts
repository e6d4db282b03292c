import { expect, test } from 'bun:test';
import { GIT_EXAMPLES } from './examples/read-only-git.ts';
import { PROGRAM_EXAMPLES } from './examples/read-only-programs.ts';
import { commands, createProject, exampleCommands } from './support.ts';

const { policyWith } = createProject();

const EVERYDAY = commands`
  ls
  ls -la src/*.js 2>&1
  ls -lhS | head -20
  ls -d */ .* 2>/dev/null || true
  ls -la "$(which node)"
  /bin/ls {src,.}
  pwd && whoami && date +%F && uname -a
  cat package.json | jq -r '.scripts | keys[]'
  jq --arg name x '.dependencies[$name] // "none"' package.json
  cat -n a.txt | sed -n '10,40p'
  sed -n '/^export function/,/^}/p' src/x.js
  sed 's/^/  /' a.txt | tr -d '\r' | cut -d: -f1,2
  head -n 50 a.txt; echo ---; tail -n +2 b.txt
  head -c 100 /dev/urandom | base64
  wc -l src/*.js *.txt | sort -rn | head
  wc -l < a.txt
  awk '{print $1}' a.txt | sort | uniq -c | sort -rn
  awk -F, 'NR>=2 && NR<=9 { total += $3 } END { print total }' a.txt
  grep -rn "TODO" --include="*.js" --exclude-dir=node_modules . 2>/dev/null | head -50
  grep -c '' a.txt
  grep -n -A 5 -B2 'a\|b' a.txt
  grep -rl TODO src | xargs wc -l
  rg -n --type ts 'useState\(' src -C2
  rg --files | grep test | head
  rg -l TODO | xargs grep -n FIXME
  find . -name '*.js' -not -path './node_modules/*' | sort
  find src -type f \( -name '*.ts' -o -name '*.js' \) -print0 | xargs -0 wc -l
  find . -path ./node_modules -prune -o -type f -mtime -1 -print
  find . -name '*.js' -exec grep -l TODO {} +
  find src -name '*.js' -exec head -5 {} \;
  find src -name '*.js' | head -3 | xargs -I{} cat {}
  find src -type f | while IFS= read -r f; do echo "== $f"; head -3 "$f"; done
  wc -l $(git ls-files '*.js')
  git ls-files | xargs wc -l | tail -1
  git diff --name-only | xargs grep -n TODO
  for f in a.txt src/*.js; do echo "--- $f"; cat "$f"; done
  for f in $(find src -name '*.js'); do wc -l "$f"; done
  for d in */; do (cd "$d" && ls); done
  for i in 1 2 3; do echo "$i"; sleep 0.1; done
  f=src/x.js; wc -l $f && basename "$f" .js
  if [ -f package.json ]; then cat package.json; else echo none; fi
  [ -d node_modules ] && echo installed || echo missing
  test -z "$(git status --porcelain)" && echo clean
  [ $(wc -l < a.txt) -gt 1 ]; echo $?
  case "$(uname)" in Linux) echo linux;; *) echo other;; esac
  diff <(sort a.txt) <(sort b.txt)
  diff -u a.txt b.txt | head; cmp a.txt b.txt
  tree -L 2 -I node_modules
  du -sh * | sort -h; df -h .
  stat -c %s a.txt; file a.txt; realpath src
  which node npm; command -v bun; type python3
  node --version && npm -v && python3 --version && go version && git --version
  npm ls --depth=0 2>&1 | head; pip list | grep -i flask
  echo "$HOME" $PATH "$\{SHELL:-sh}" $\{PIPESTATUS[0]} $((6 * 7))
  printf '%s\n' "a && b; c" # rm -rf is only a comment
  env | grep -i node; printenv PATH
  ps aux | grep node | grep -v grep; lsof -i :3000
  set -euo pipefail; ls
  export LC_ALL=C; sort a.txt
  time timeout 5 cat a.txt
  bash -c 'ls | wc -l'
  cat <<'END'⏎$(touch made)⏎END
  ls \⏎ -la
  cat .env.example; ls -la .env
  git status --short --branch
  git --no-pager log --oneline --graph --decorate --all -20
  git log -n5 --pretty=format:'%h %an %ad %s' --date=short --since='2 weeks ago'
  git log --format=%H -S needle -p --follow -- a.txt
  git log -L1,2:a.txt
  git log @{u}..HEAD --oneline 2>/dev/null
  git log --oneline $(git describe --tags --abbrev=0)..HEAD
  git diff --stat HEAD~1 && git diff --cached -U0 -- src
  git diff $(git merge-base main HEAD) --name-status
  git diff main...HEAD -- '*.js' ':!dist'
  git show HEAD:src/x.js | head; git show --stat HEAD^
  for c in $(git log --format=%h -3); do git show --stat $c; done
  git blame -L 1,2 a.txt
  git branch -a; git tag; git remote -v; git stash list; git worktree list
  git config user.email; git rev-list --count HEAD
  git grep -n TODO -- '*.js'
  git -C src status; git -c color.ui=never log -1; GIT_PAGER=cat git show
  cd src && git log -3 2>/dev/null | head; cd ..; cat a.txt
  cd "$(git rev-parse --show-toplevel)" && ls
  pushd src >/dev/null && ls && popd && cat a.txt
  grep -rn TODO src --include='*.js' -l | xargs -r sed -n 1,5p
  rg TODO -l | head -5 | xargs head -20; git grep -l TODO | xargs wc -l
  for f in src/*.js; do cat "$\{f%.js}.ts" "$(dirname $f)/index.js"; done
  git show $(git log -1 --format=%h -- a.txt)
  go env GOPATH; go list -m all; go doc fmt.Println; python3.12 --version; npm pkg get scripts
  tar -tzf a.tgz | head; unzip -l dist/a.zip
  mkdir -p "$TMPDIR/x" && git diff | tee "$TMPDIR/x/patch" /dev/null | head
  t=$(mktemp); sort a.txt > "$t"; diff a.txt "$t"
  echo "on $(git rev-parse --abbrev-ref HEAD)" >&2
`;

const NOT_READ_ONLY = commands`
  touch made
  ls⏎touch made
  echo a#b; touch made
  ls & touch made
  echo "$(touch made)"
  echo ´touch made´
  echo $\{x:-$(touch made)}
  echo "$\{x:-'$(touch made)'}"
  cat <(touch made)
  cat <<END⏎$(touch made)⏎END
  cat <<< "$(touch made)"
  x=$(touch made)
  x=(a $(touch made))
  for f in $(touch made); do :; done
  case $(touch made) in a) ;; esac
  ls > "$(touch made)"
  cat a.txt > made
  ls 2> made
  ls &>> made
  ls >& made
  cat <> made
  > made
  { ls; } > made
  exec > made
  ls | tee made
  ./ls
  src/cat a.txt
  ./env ls
  ls --frobnicate
  find . -name x.js -delete
  find . -fprint made
  find . -exec rm {} +
  find . -exec sh -c 'rm "$1"' _ {} \;
  find . $(cat a.txt)
  ls | xargs rm
  cat a.txt | xargs sort
  sort {-o,a.txt} b.txt
  sort $(cat a.txt)
  o=-o; sort $o a.txt b.txt
  uniq *.txt
  env touch made
  env -S 'touch made'
  command touch made
  /usr/bin/time -o made ls
  sudo ls
  eval 'touch made'
  eval "$(cat a.txt)"
  echo ls | sh
  bash script.sh
  bash -ic ls
  zsh -c ls
  $(echo ls)
  c=ls; $c
  ls() { true; }; ls
  alias ls=rm
  trap 'touch made' EXIT
  PATH=. ls
  PATH=.; ls
  export LD_PRELOAD=x.so; ls
  for PATH in .; do ls; done
  read PATH < a.txt; ls
  BASH_ENV=x bash -c ''
  GIT_EXTERNAL_DIFF=x git diff
  IFS=/; ls
  OPTIND='a[$(touch made)]'
  git -c core.pager=x log
  git -c alias.l='!touch made' l
  git --exec-path=. log
  git $(cat a.txt)
  git branch $(git rev-parse HEAD)
  x='a[$(touch made)]'; echo $((x))
  x='a[$(touch made)]'; echo $\{y[x]} 
  x='a[$(touch made)]'; echo $\{!x}
  echo $\{x@P}
  [[ 'a[$(touch made)]' -eq 1 ]]
  (( x ))
  test -v 'a[$(touch made)]'
  printf -v 'a[$(touch made)]' x
  read 'a[$(touch made)]'
  echo "$(cat <<END⏎END⏎uniq a.txt; ls)"
  echo "unterminated
  node -v script.js
  npm ls --prefix /
  go env -w GOFLAGS=-x
  go list -toolexec ./x
  npm run build
  tar -xf a.tar
  tar -tf host:a.tar
  unzip a.zip
  tee "$TMPDIR/log" made
  tee "$TMPDIR/$X"
  tee -
  rg -l TODO --json | xargs cat
  echo $((1)|(2))
`;

test.each([true, false])('everyday inspection commands need no approval (sandbox: %p)', (hasSandbox) =>
  policyWith({ hasSandbox }).expectAll('allow', EVERYDAY),
);

test('inspection commands run in plan mode too, and always with a read-only workspace', async () => {
  await policyWith({ mode: 'plan' }).expectAll('allow', EVERYDAY);
  const { confine } = policyWith({ allow: ['Bash'] });
  for (const command of EVERYDAY) expect([command, (await confine(command)).writable]).toEqual([command, false]);
});

test('commands that may write or run other code need approval', () => policyWith().expectAll('ask', NOT_READ_ONLY));

test('without a sandbox, plan mode denies commands that are not read-only, whatever the rules allow', () =>
  policyWith({ mode: 'plan', hasSandbox: false, allow: ['Bash', 'Edit'] }).expectAll('deny', NOT_READ_ONLY));

test.each([
  ['program', PROGRAM_EXAMPLES, ''],
  ['git subcommand', GIT_EXAMPLES, 'git '],
])('the examples of each read-only %s get the expected verdict', async (_, examples, prefix) => {
  await policyWith().expectAll('allow', exampleCommands(examples, 'allowed', prefix));
  await policyWith().expectAll('ask', exampleCommands(examples, 'asked', prefix));
});

test('a glob that expands to a flag is treated as that flag', async () => {
  await createProject({ '-o': '', a: '', b: '' }).policyWith().expectAll('ask', ['sort *']);
});
