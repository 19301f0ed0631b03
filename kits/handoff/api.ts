import { Transcript } from "tau/kit";

const MAX_FILES = 40;

/** The first prompt of the thread that takes over. It needs no model, so it can be had at a usage limit. */
export function summaryOf(
  { title, cwd }: { title: string; cwd: string },
  from: string,
  items: readonly Transcript.Item[],
  length: number,
): string {
  const changed = items.flatMap((item) =>
    item.kind === "tool" && item.status === "done" && (item.action === "edit" || item.action === "write")
      ? [item.subject.startsWith(`${cwd}/`) ? item.subject.slice(cwd.length + 1) : item.subject]
      : [],
  );
  const files = [...new Set(changed)];
  const listed = files.slice(-MAX_FILES).map((file) => `- ${file}`);
  const more = files.length > MAX_FILES ? [`- and ${files.length - MAX_FILES} more`] : [];
  // Messages say more than tool calls do, except at the end, where the calls show the state of the work.
  const lastSaid = items.findLastIndex(({ kind }) => kind === "user" || kind === "assistant");
  const told = items.filter((item, at) => item.kind !== "tool" || at > lastSaid);
  return [
    `Continue: ${title.replace(/^Continue: /, "")}`,
    `${from} began this work in the same folder. Check the state of the files, then go on from where it stopped.`,
    ...(files.length > 0 ? [["Files that it changed:", ...listed, ...more].join("\n")] : []),
    `The conversation so far:\n\n${Transcript.recap(told, length)}`,
  ].join("\n\n");
}
