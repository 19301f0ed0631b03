import type { NewServer } from "./protocol.ts";

export const isAddress = (text: string): boolean => /^https?:\/\//i.test(text.trim());

/** Splits at spaces outside quotes. A backslash stays, as in a Windows path, unless it continues a line. */
function wordsOf(line: string): string[] {
  const quoted = /"([^"]*)"|'([^']*)'/g;
  if (/["']/.test(line.replaceAll(quoted, ""))) throw new Error("The command has a quote that is not closed.");
  const words = line.replaceAll(/\s\\\s/g, " ").match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [];
  return words.map((word) => word.replaceAll(quoted, "$1$2"));
}

function pairsOf(text: string, pattern: RegExp, form: string): Record<string, string> {
  const pairs = text.split(/\r?\n/).flatMap((line, at) => {
    if (line.trim() === "") return [];
    const [, name, value = ""] = pattern.exec(line.trim()) ?? [];
    if (name === undefined) throw new Error(`Line ${at + 1} is not of the form ${form}.`);
    return [[name, value.replace(/^(["'])(.*)\1$/, "$2")] as const];
  });
  return Object.fromEntries(pairs);
}

/** `start` is an address or a command line, and `values` has its headers or its variables, one on each line. */
export function serverFrom(start: string, values: string): NewServer {
  if (isAddress(start))
    return { url: start.trim(), headers: pairsOf(values, /^([\w-]+)\s*[:=]\s*(.*)$/, "Name: value") };
  const words = wordsOf(start);
  const at = words.findIndex((word) => !/^\w+=/.test(word));
  const command = words[at];
  if (command === undefined) throw new Error("Enter the command that starts the server, or its address.");
  const variables = [values, ...words.slice(0, at)].join("\n");
  return {
    command,
    args: words.slice(at + 1),
    env: pairsOf(variables, /^(?:export )?(\w+)\s*=\s*(.*)$/, "NAME=value"),
  };
}
