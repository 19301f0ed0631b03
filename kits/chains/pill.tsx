import { ChevronDown, Link2 } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { counted, Prompt } from "tau/kit";
import { Button, format, Menu, useWatched, useWorkbench } from "tau/kit/view";
import type { ComposerState, MenuEntry, ThreadRow } from "../common/api.ts";
import { inWorktree } from "../workspace/protocol.ts";
import { awaited, type ChainOptions, chainOptions, KIT, needsWorktree } from "./protocol.ts";

const OFFERED_THREADS = 15;

const isWorking = ({ status, queued, statuses = {} }: ThreadRow): boolean =>
  status === "running" ||
  status === "waiting" ||
  queued > 0 ||
  Object.values(statuses).some(({ state }) => state === "running");

/** Chooses the threads that the draft's prompt is to wait for. */
export default function Pill({ composer: { id, cwd, draft, access: usual } }: { composer: ComposerState }): ReactNode {
  const { drafts, list, peer } = useWorkbench();
  const rows = useWatched(list, (state) => state.rows) ?? [];
  const optionsOf = ({ blocked } = drafts.of(id)): ChainOptions | undefined =>
    chainOptions.safeParse(blocked?.options).data;
  const { after = [], keepsBase = false, merges } = optionsOf(draft) ?? {};
  const isChosen = (row: ThreadRow): boolean => after.some((one) => one.id === row.id);
  const hasBase = draft.fresh ? draft.fresh.ownFolder?.choice.base !== undefined : keepsBase;
  useEffect(() => {
    if (after.length > 0 && hasBase !== keepsBase)
      drafts.change(id, { blocked: { kit: KIT, options: { after, keepsBase: hasBase } } });
  });
  const offered = rows.filter(
    (row) => row.id !== id && (isChosen(row) || isWorking(row) || (row.project ?? row.cwd) === cwd),
  );
  if (cwd === undefined || (offered.length === 0 && after.length === 0)) return null;

  const remove = (thread?: string): void => {
    const rest = after.filter((one) => thread !== undefined && one.id !== thread);
    drafts.change(id, {
      blocked: rest.length > 0 ? { kit: KIT, options: { after: rest, keepsBase, merges } } : undefined,
    });
  };
  const add = async (row: ThreadRow): Promise<void> => {
    const added = await awaited(peer, row);
    const { fresh, access = Prompt.restricts(usual) ? usual : "sandbox" } = drafts.of(id);
    const others = optionsOf()?.after.filter((one) => one.id !== row.id) ?? [];
    drafts.change(id, { blocked: { kit: KIT, options: { after: [...others, added], keepsBase, merges } } });
    if (!fresh) return;
    // Both show in the composer, where the user can still change them.
    const { ownFolder = needsWorktree([row], cwd) ? inWorktree() : undefined } = fresh;
    drafts.change(id, { access, fresh: { ...fresh, ownFolder } });
  };
  const rank = (row: ThreadRow): number => (isChosen(row) ? 0 : isWorking(row) ? 1 : 2);
  const entries = (): MenuEntry[] => [
    { label: "Start immediately", checked: after.length === 0, run: () => remove() },
    "separator",
    ...offered
      .toSorted((a, b) => rank(a) - rank(b))
      .slice(0, OFFERED_THREADS)
      .map((row) => ({
        label: format.title(row.title),
        hint: isWorking(row) ? "Working" : undefined,
        toggles: true,
        checked: isChosen(row),
        run: () => (isChosen(row) ? remove(row.id) : add(row)),
      })),
  ];
  const only = after.length === 1 ? rows.find(isChosen) : undefined;
  const label =
    after.length === 0
      ? "Starts immediately"
      : `Starts after ${only ? format.title(only.title) : counted(after.length, "thread")}`;
  return (
    <Menu entries={entries}>
      <Button
        look="pill"
        icon={Link2}
        tooltip="Start now, or wait for other threads to succeed and continue from their work"
      >
        <span className="cut">{label}</span>
        <ChevronDown />
      </Button>
    </Menu>
  );
}
