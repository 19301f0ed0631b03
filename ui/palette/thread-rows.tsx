import { MessageSquare, MessageSquareText, SquarePen } from "lucide-react";
import { plainText } from "../../machines/client/composer/chips.ts";
import { isBlank } from "../../machines/client/composer/drafts.ts";
import { ranked } from "../../machines/client/search/text-match.ts";
import { titleOf } from "../../machines/protocol/prompt.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { threads } from "../../machines/protocol/threads.ts";
import { folderName, titleOrUntitled } from "../format.ts";
import { forkThread } from "../threads/branching.ts";
import type { Route, Workbench } from "../workbench.ts";
import type { PaletteRow } from "./slots.ts";

type Open = (workbench: Workbench, id: string, reveal?: Route["reveal"]) => void;

const choose: Open = ({ navigation }, id, reveal) => navigation.chooseThread(id, reveal);

const FIRST_LEVEL_ROWS = 5;
const MAX_HITS = 100;

function byTitle(workbench: Workbench, query: string, open: Open): PaletteRow[] {
  const { list, route } = workbench;
  const listed = list.current.status === "ready" ? list.current.state.rows : [];
  const rows = listed
    .filter(({ id }) => query !== "" || id !== route.current.id)
    .map(({ id, title, cwd, project = cwd }) => ({
      id,
      label: titleOrUntitled(title),
      keywords: folderName(project),
      icon: <MessageSquare />,
      note: folderName(project),
      run: () => open(workbench, id),
    }));
  return ranked(rows, query);
}

/** The host's index has every title too, so this reaches the threads that the list has not loaded. */
async function byText(
  workbench: Workbench,
  text: string,
  open: Open,
  shown: readonly PaletteRow[],
): Promise<PaletteRow[]> {
  const { peer, list, connection } = workbench;
  if (text === "") return [];
  if (!connection.getSnapshot().matches({ linked: "online" })) throw new Error("Tau is not connected.");
  const complete = list.current.status === "ready" && !list.current.state.scan;
  const hits = await peer.ask(threads, "search", { text, limit: MAX_HITS, complete });
  return hits
    .filter(
      ({ threadId, title, snippet, entry }) =>
        (entry !== undefined && snippet !== title) || shown.every(({ id }) => id !== threadId),
    )
    .map(({ threadId, title, project, snippet, entry }) => ({
      id: `${threadId} ${entry}`,
      label: titleOrUntitled(title),
      icon: <MessageSquareText />,
      detail: entry === undefined ? undefined : snippet,
      note: folderName(project),
      run: () => open(workbench, threadId, entry === undefined ? undefined : { entry, text }),
    }));
}

async function everyThread(workbench: Workbench, query: string, open: Open): Promise<PaletteRow[]> {
  const titled = byTitle(workbench, query, open);
  return [...titled, ...(await byText(workbench, query, open, titled))];
}

/** Where no kit lists them, as in safe mode, this is the way back to a draft. */
function keptDrafts({ drafts, route, navigation }: Workbench, query: string): PaletteRow[] {
  const rows = [...drafts.current].flatMap(([id, draft]) =>
    draft.fresh && !isBlank(draft) && id !== route.current.id
      ? [
          {
            id,
            label: titleOf(plainText(draft.text)),
            icon: <SquarePen />,
            note: "draft",
            run: () => navigation.chooseThread(id),
          },
        ]
      : [],
  );
  return ranked(rows, query);
}

export function titles(workbench: Workbench, query: string): PaletteRow[] {
  return [...byTitle(workbench, query, choose).slice(0, FIRST_LEVEL_ROWS), ...keptDrafts(workbench, query)];
}

export async function messages(workbench: Workbench, query: string): Promise<PaletteRow[]> {
  const hits = await byText(workbench, query, choose, titles(workbench, query));
  if (hits.length <= FIRST_LEVEL_ROWS + 1) return hits;
  const menu = { title: `Threads with “${query}”`, rows: (_: Workbench, within: string) => ranked(hits, within) };
  const label = hits.length < MAX_HITS / 2 ? `All ${hits.length} hits` : "More hits";
  return [...hits.slice(0, FIRST_LEVEL_ROWS), { id: "more", label, menu }];
}

export function search(workbench: Workbench, query: string): Promise<PaletteRow[]> {
  return everyThread(workbench, query, choose);
}

export function beside(workbench: Workbench, query: string): Promise<PaletteRow[]> {
  return everyThread(workbench, query, (_, id) => workbench.stage.openTab({ kind: "thread", thread: id }));
}

export async function forkPoints(workbench: Workbench, query: string): Promise<PaletteRow[]> {
  const { id } = workbench.route.current;
  const nodes = await workbench.peer.ask(threadAt(id), "tree", {});
  const prompts = nodes.filter(({ role, active }) => role === "user" && active).toReversed();
  return ranked(
    prompts.map(({ entry, text }) => ({
      id: entry,
      label: text,
      icon: <MessageSquare />,
      run: () => forkThread(workbench, id, entry),
    })),
    query,
  );
}
