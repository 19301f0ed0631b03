import { type ReactNode, useCallback } from "react";
import { diffLinesOf, readPatch } from "tau/kit";
import { type DiffLine, type DocumentProps, useLoaded, useWorkbench } from "tau/kit/view";
import { DiffDocument } from "tau/kit/widgets";
import { Placeholder } from "./placeholder.tsx";
import { files } from "./protocol.ts";

const MAX_DIFF_LINES = 10_000;

function linesOf(unified: string): { lines?: DiffLine[]; note?: string } {
  const lines = diffLinesOf(readPatch(unified));
  if (lines.length === 0) return { note: "Its changes are not lines of text" };
  return lines.length > MAX_DIFF_LINES ? { note: "Its changes are over 10,000 lines, too many to show" } : { lines };
}

export function ChangesView({ cwd, path, revision, requests }: DocumentProps): ReactNode {
  const { peer } = useWorkbench();
  const { value, error } = useLoaded(
    useCallback(async (): Promise<ReturnType<typeof linesOf>> => {
      const { kind, text } = await peer.ask(files, "diff", { cwd, path });
      return kind === "note" ? { note: text } : linesOf(text);
    }, [peer, cwd, path]),
    `${revision} ${requests}`,
  );
  if (!value?.lines) return <Placeholder error={error} note={value?.note} />;
  return <DiffDocument file={`${cwd}/${path}`} lines={value.lines} />;
}
