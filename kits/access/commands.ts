// Reads a shell command, and matches it against remembered commands.
import { type Command, parse, type Redirection, type SyntaxNode, type WordPart } from "unbash";

/** A longer command is always asked about. */
const MAX_COMMAND_LENGTH = 20_000;

export interface CommandPattern {
  readonly words: readonly string[];
  /** Otherwise further arguments may follow. */
  readonly exact: boolean;
}

function isLiteral(part: WordPart): boolean {
  if (part.type === "DoubleQuoted") return part.parts.every(isLiteral);
  return part.type === "Literal" || part.type === "SingleQuoted";
}

/** Joining two outputs, or discarding one, touches no file. */
function isHarmless(redirect: Redirection): boolean {
  if (redirect.type !== "Redirect" || redirect.descriptor?.type === "FileDescriptorVariable") return false;
  const target = redirect.target?.text ?? "";
  return target === "/dev/null" || (redirect.operator === ">&" && /^[12]$/.test(target));
}

function wordsOf({ name, prefix, args, redirects }: Command): string[] | undefined {
  if (!name || prefix.some(({ type }) => type === "Assignment") || !redirects.every(isHarmless)) return undefined;
  const words: string[] = [];
  for (const word of [name, ...args]) {
    if (word.type !== "Word" || word.parts?.every(isLiteral) === false) return undefined;
    // The shell expands `~name` to another user's home, and zsh expands `=name` to a program's path.
    if (/^(~[^/]|=.)/.test(word.text)) return undefined;
    words.push(word.value);
  }
  return words;
}

function commandsIn(node: SyntaxNode): (string[] | undefined)[] {
  if (node.type === "Command") return [wordsOf(node)];
  if (node.type === "Statement" && !node.background) return commandsIn(node.command);
  if (node.type === "Script" || node.type === "AndOr" || node.type === "Pipeline")
    return node.commands.flatMap(commandsIn);
  return [undefined];
}

/**
 * The words of each simple command in a list or pipeline. It is `undefined` if the text could do anything else: for a
 * substitution, an expansion, an assignment, a redirection to or from a file, a compound command or a syntax error.
 */
export function simpleCommandsOf(text: string): string[][] | undefined {
  if (text.length > MAX_COMMAND_LENGTH || /(?![\n\t])[\p{Cc}\p{Cf}]/u.test(text)) return undefined;
  const script = parse(text);
  const commands = script.errors?.length ? [] : commandsIn(script);
  return commands.length > 0 && commands.every((words) => words !== undefined) ? commands : undefined;
}

/** The script of `/bin/bash -c script`, as an agent wraps its commands. Any other text is returned as it is. */
export function withoutShell(text: string): string {
  const [words = [], ...others] = simpleCommandsOf(text) ?? [];
  const [shell = "", flag = "", script = text] = words;
  const isShell = /^(\/usr|\/usr\/local|\/opt\/homebrew)?\/bin\/(ba|z)?sh$/.test(shell) && /^-l?c$/.test(flag);
  return isShell && words.length === 3 && others.length === 0 ? script : text;
}

/** Any arguments are safe for these, apart from `ESCAPING_OPTION`. */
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
/** With one of these, a command that is otherwise harmless runs another program, or writes a file of its choice. */
const ESCAPING_OPTION =
  /^--?(pre|hostname-bin|o|out|output|output-.*|exec|toolexec|vettool|ldflags|config|Z.*|C|ext-diff|script-shell|node-options|prefix|dir|cwd|manifest-path|userconfig)(=|$)/;

/** A prefix is offered only where it is known not to allow everything. Any other command is remembered exactly. */
export function patternFor(words: readonly string[]): CommandPattern {
  const [program = "", subcommand = "", script = "-"] = words;
  const isScript =
    SUBCOMMANDS.has(program) && /npm|yarn/.test(program) && subcommand === "run" && !script.startsWith("-");
  const length = PLAIN_PROGRAMS.has(program)
    ? 1
    : SUBCOMMANDS.get(program)?.includes(subcommand)
      ? 2
      : isScript
        ? 3
        : 0;
  const prefix = { words: words.slice(0, length), exact: false };
  return length > 0 && matches(prefix, words) ? prefix : { words, exact: true };
}

export function matches(pattern: CommandPattern, words: readonly string[]): boolean {
  if (!pattern.words.every((word, at) => word === words[at])) return false;
  const rest = words.slice(pattern.words.length);
  return pattern.exact ? rest.length === 0 : !rest.some((word) => ESCAPING_OPTION.test(word));
}
