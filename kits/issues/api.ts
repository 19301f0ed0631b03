// Lets a new request close the issues that its thread was started from.
import { Prompt, Refusal, Transcript } from "tau/kit";
import type { Peer } from "../common/api.ts";
import { ISSUE } from "./protocol.ts";
import { parseReference } from "./reference.ts";

/** `into` is the path of the repository that takes the request. */
export function withClosingLines(
  body: string,
  prompt: string,
  { host, into }: Record<"host" | "into", string>,
): string {
  const lines = Prompt.splitContext(prompt).contexts.flatMap(({ kind, source = "" }) => {
    const issue = kind === ISSUE ? parseReference(source) : undefined;
    if (issue?.host !== host) return [];
    const reference = `${issue.repository?.toLowerCase() === into.toLowerCase() ? "" : issue.repository}#${issue.number}`;
    const closed = body.matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? (\S*#\d+)/gi);
    return closed.some(([, named]) => named === reference) ? [] : `Closes ${reference}`;
  });
  return lines.length === 0 ? body : `${body.trimEnd()}\n\n${[...new Set(lines)].join("\n")}`.trimStart();
}

/** An issue that a later prompt mentions may be only an example, so the first prompt alone counts. */
export async function firstPromptOf(peer: Peer, thread: string): Promise<string> {
  // A draft has an id, but no thread yet.
  const view = await Transcript.readWhole(peer, thread).catch(Refusal.ignore("not-found"));
  return view?.items.find(({ kind }) => kind === "user")?.text ?? "";
}
