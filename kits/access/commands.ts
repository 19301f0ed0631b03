// Reads a shell command.
import { type Command, parse, type Redirection, type SyntaxNode, type WordPart } from "unbash";

/** A longer command is always asked about. */
const MAX_COMMAND_LENGTH = 20_000;

/**
 * A word in which no `$` can start anything. The parser misses an expansion that a line continuation splits, while
 * Bash joins the lines first.
 */
const WITHOUT_EXPANSION = /^(?:[^'"\\$`]|\\.|'[^']*'|"(?:[^"\\$`]|\\.|\$(?=["|) ]))*")+$/;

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

function wordsOf({ name, prefix, args, redirects }: Command, text: string): string[] | undefined {
  if (!name || prefix.some(({ type }) => type === "Assignment") || !redirects.every(isHarmless)) return undefined;
  // The parser skips a parenthesis after the name, and reports no error.
  if (/^(?:[ \t]|\\\n)*\(/.test(text.slice(name.end))) return undefined;
  const words: string[] = [];
  for (const word of [name, ...args]) {
    if (word.type !== "Word" || word.parts?.every(isLiteral) === false) return undefined;
    if (!WITHOUT_EXPANSION.test(word.text)) return undefined;
    // The shell expands `~name` to another user's home, and zsh expands `=name` to a program's path.
    if (/^(~[^/]|=.)/.test(word.text)) return undefined;
    // A rule keeps no quotes, so one for `rm -r '~'` would also allow `rm -r ~`.
    if (word.value.startsWith("~") && !/^~(\/|$)/.test(word.text)) return undefined;
    words.push(word.value);
  }
  return words;
}

function commandsIn(node: SyntaxNode, text: string): (string[] | undefined)[] {
  if (node.type === "Command") return [wordsOf(node, text)];
  if (node.type === "Statement" && !node.background) return commandsIn(node.command, text);
  if (node.type === "Script" || node.type === "AndOr" || node.type === "Pipeline")
    return node.commands.flatMap((child) => commandsIn(child, text));
  return [undefined];
}

/**
 * The words of each simple command in a list or pipeline. It is `undefined` if the text could do anything else: for a
 * substitution, an expansion, an assignment, a redirection to or from a file, a compound command or a syntax error.
 */
export function simpleCommandsOf(text: string): string[][] | undefined {
  if (text.length > MAX_COMMAND_LENGTH || /(?![\n\t])[\p{Cc}\p{Cf}]/u.test(text)) return undefined;
  const script = parse(text);
  const commands = script.errors?.length ? [] : commandsIn(script, text);
  return commands.length > 0 && commands.every((words) => words !== undefined) ? commands : undefined;
}

/** The script of `/bin/bash -c script`, as an agent wraps its commands. Any other text is returned as it is. */
export function withoutShell(text: string): string {
  const [words = [], ...others] = simpleCommandsOf(text) ?? [];
  const [shell = "", flag = "", script = text] = words;
  const isShell = /^(\/usr|\/usr\/local|\/opt\/homebrew)?\/bin\/(ba|z)?sh$/.test(shell) && /^-l?c$/.test(flag);
  return isShell && words.length === 3 && others.length === 0 ? script : text;
}
