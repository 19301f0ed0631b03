import { Prompt } from "tau/kit";
import { ISSUE, PULL_REQUEST } from "../issues/protocol.ts";

const FILLERS = new Set("a an the please can could would you i we to of in on for and that this it is my".split(" "));
const MAX_WORDS = 5;
const MAX_LENGTH = 40;

/** The first words that carry meaning, of a prompt or of the issue that it has, as a name that suits both a branch and a folder. */
export function nameFrom(prompt: string): string {
  const issue = Prompt.splitContext(prompt).contexts.find(({ kind }) => kind === ISSUE || kind === PULL_REQUEST);
  const opening = (issue?.label ?? prompt)
    .trimStart()
    .slice(0, 500)
    .normalize("NFKC")
    .toLowerCase()
    .replaceAll(/['’]/g, "");
  const words = opening.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? [];
  const name = words
    .filter((word) => !FILLERS.has(word))
    .slice(0, MAX_WORDS)
    .join("-");
  return Array.from(name).slice(0, MAX_LENGTH).join("").replace(/-$/, "") || "thread";
}
