// What is remembered of a command, and which later commands that covers.

export interface CommandPattern {
  readonly words: readonly string[];
  /** Otherwise further arguments may follow. */
  readonly exact: boolean;
}

const PLAIN_PROGRAMS = new Set("cat cut df diff du echo grep head ls nl pwd rg stat tail tr wc which".split(" "));
const PACKAGE_SCRIPTS = "build ci lint list ls outdated test typecheck view why";
/** The subcommands for which a prefix is offered. Those that run any program they are given are left out. */
const SUBCOMMANDS = new Map(
  Object.entries({
    git: "add blame branch commit describe diff log ls-files rev-parse shortlog show status switch tag",
    npm: PACKAGE_SCRIPTS,
    pnpm: PACKAGE_SCRIPTS,
    yarn: PACKAGE_SCRIPTS,
    cargo: "bench build check clippy doc fmt test tree",
    go: "build doc fmt list test vet",
    dotnet: "build format test",
    docker: "images logs ps",
  }).map(([program, names]) => [program, names.split(" ")]),
);

/** With one of these, Git or ripgrep runs another program, or writes a file of its choice. */
const ESCAPING_OPTION = /^--(pre|hostname-bin|out|outp|outpu|output|ext-diff)(=|$)/;
/** With one of these, `git add`, `branch`, `switch` or `tag` discards work or stages ignored files. Git takes abbreviations. */
const FORCING_OPTION = /^-[a-zA-Z]*[fdDMC]|^--(f|fo|forc?|force.*|d|de|del.*|di.*)(=|$)/;
/** Build tools have too many options that run a program, and too many spellings of each, so the safe ones are listed. */
const SAFE_BUILD_OPTIONS = new Set(
  [
    "a q t v all all-features all-targets bail bench bin check count cover coverage depth doc exact failfast features",
    "filter fix grep json lib locked no-build no-deps no-restore nocapture offline package passWithNoTests quiet race",
    "release run runInBand short silent since tail test testNamePattern tests timeout verbose watch workspace",
  ].flatMap((names) => names.split(" ")),
);
/** A path outside the folder, an address, or a file of further options. */
const LEADS_ELSEWHERE = /^[/~@]|^[\w+-]+:(?!:)|(^|[/\\])\.\.([/\\]|$)/;

function isSafeArgument([program = "", subcommand = ""]: readonly string[], word: string): boolean {
  if (program === "git" && /^(add|branch|switch|tag)$/.test(subcommand) && FORCING_OPTION.test(word)) return false;
  if (program === "git" || PLAIN_PROGRAMS.has(program)) return !ESCAPING_OPTION.test(word);
  // npm reads `-cover` as the short options `-c -o -v -e -r`.
  const dashes = program === "go" ? "--?" : "--|-(?=.$)";
  const [, name, value = ""] = new RegExp(`^(?:${dashes})([^=]*)(?:=(.*))?$`, "s").exec(word) ?? [];
  if (name === undefined) return !word.startsWith("-") && !LEADS_ELSEWHERE.test(word);
  // For Cargo, `-p` names a package. For .NET, it sets a property, which can be a command.
  const isKnown = word === "--" || SAFE_BUILD_OPTIONS.has(name) || (program === "cargo" && name === "p");
  return isKnown && !LEADS_ELSEWHERE.test(value);
}

function prefixLength([program = "", subcommand = "", script = "-"]: readonly string[]): number {
  if (PLAIN_PROGRAMS.has(program)) return 1;
  if (SUBCOMMANDS.get(program)?.includes(subcommand)) return 2;
  return /^(p?npm|yarn)$/.test(program) && subcommand === "run" && !script.startsWith("-") ? 3 : 0;
}

/** A prefix is offered only where it is known not to allow everything. Any other command is remembered exactly. */
export function patternFor(words: readonly string[]): CommandPattern {
  const prefix = { words: words.slice(0, prefixLength(words)), exact: false };
  return prefix.words.length > 0 && matches(prefix, words) ? prefix : { words, exact: true };
}

export function matches(pattern: CommandPattern, words: readonly string[]): boolean {
  if (!pattern.words.every((word, at) => word === words[at])) return false;
  const rest = words.slice(pattern.words.length);
  return pattern.exact ? rest.length === 0 : rest.every((word) => isSafeArgument(words, word));
}
