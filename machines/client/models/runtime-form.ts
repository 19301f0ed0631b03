// Turns the form for a user's own runtime into its entry in the settings.
import type { RuntimeEntry } from "../../kit/agent-program.ts";
import type { RuntimeKind } from "../../protocol/host.ts";

const linesOf = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

function variableIn(line: string): [string, string] {
  const [, name, value] = /^(?:export )?([A-Za-z_]\w*) *= *(.*)$/.exec(line) ?? [];
  if (name === undefined || value === undefined) throw new Error(`"${line}" must have the form NAME=value.`);
  return [name, value.replace(/^(["'])(.*)\1$/, "$2")];
}

/** Throws an error that names the invalid field. */
export function entryFrom(
  kind: RuntimeKind,
  typed: Record<"label" | "command" | "args" | "env", string>,
): RuntimeEntry {
  const [label, command] = [typed.label.trim(), typed.command.trim()];
  const [args, variables] = [linesOf(typed.args), linesOf(typed.env).map(variableIn)];
  if (!label) throw new Error("Enter a name.");
  if (!command && kind.command === undefined) throw new Error("Enter the program to run.");
  return {
    like: kind.id,
    label,
    ...(command && { command }),
    ...(args.join("\n") !== kind.args.join("\n") && { args }),
    ...(variables.length > 0 && { env: Object.fromEntries(variables) }),
  };
}

/** An id that no other runtime has, made from the name. */
export function idFor(label: string, kind: string, taken: readonly string[]): string {
  const words = label
    .normalize("NFD")
    .toLowerCase()
    .replaceAll(/\p{M}/gu, "")
    .match(/[a-z\d]+/g);
  const wanted =
    words
      ?.join("-")
      .replace(/^[\d-]+/, "")
      .slice(0, 32) || kind;
  let id = wanted;
  for (let count = 2; taken.includes(id); count++) id = `${wanted}-${count}`;
  return id;
}
