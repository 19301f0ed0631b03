import { type ReactNode, useCallback, useState } from "react";
import { type SearchHit, threads } from "../../machines/protocol/threads.ts";
import { folderName, titleOrUntitled } from "../format.ts";
import { useLoaded, useWatched } from "../hooks.ts";
import { Dialog } from "../primitives/dialog.tsx";
import { Picker } from "../primitives/picker.tsx";
import { useWorkbench } from "../workbench.ts";
import { openThread } from "./navigation.ts";

const MAX_HITS = 100;

function Marked({ text, query }: { text: string; query: string }): ReactNode {
  if (query === "") return text;
  return text
    .split(new RegExp(`(${RegExp.escape(query)})`, "i"))
    .map((part, index) => (index % 2 === 1 ? <mark key={index}>{part}</mark> : part));
}

/** Full-text search. Before anything is typed it lists the newest threads, so safe mode can reach them too. */
export default function SearchDialog(): ReactNode {
  const workbench = useWorkbench();
  const { peer, list } = workbench;
  const [query, setQuery] = useState("");
  const text = query.trim();
  const recent = useWatched(list, ({ rows }) => rows) ?? [];
  const scan = useWatched(list, (state) => state.scan);
  // Asked again when a running scan ends, since it may have found more.
  const complete = !scan;
  const found = useLoaded(
    useCallback(
      () => (text ? peer.ask(threads, "search", { text, limit: MAX_HITS, complete }) : undefined),
      [peer, text, complete],
    ),
  );
  const hits: SearchHit[] = text
    ? (found.value ?? [])
    : recent.map(({ id, title, cwd }) => ({ threadId: id, title, cwd, snippet: "" }));

  const choices = hits.map(({ threadId, title, cwd, snippet, entry }) => ({
    key: `${threadId} ${entry}`,
    content: (
      <>
        <span className="option-lines">
          <span className="cut">
            <Marked text={titleOrUntitled(title)} query={text} />
          </span>
          {entry !== undefined && (
            <span className="cut quiet">
              <Marked text={snippet} query={text} />
            </span>
          )}
        </span>
        <span className="option-note">{folderName(cwd)}</span>
      </>
    ),
    choose() {
      workbench.overlay.set(undefined);
      openThread(workbench, threadId, entry === undefined ? undefined : { entry, text });
    },
  }));
  const footer =
    scan &&
    `Still reading threads (${scan.done.toLocaleString()} of ${scan.total.toLocaleString()}), so there may be more.`;
  const empty =
    found.error ?? (!text ? "There are no threads yet." : found.loading ? "Searching…" : "No thread holds that text.");
  return (
    <Dialog title="Search threads" size="picker">
      <Picker
        label="Search threads"
        placeholder="Search every thread"
        query={query}
        onQuery={setQuery}
        choices={choices}
        stale={text !== "" && found.loading}
        empty={empty}
        footer={footer}
      />
    </Dialog>
  );
}
