import { LayoutGrid } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { counted, threads } from "tau/kit";
import { Button, Callout, Empty, Skeleton, useLoaded, useWatched, useWorkbench } from "tau/kit/view";
import type { Peer } from "../common/api.ts";
import { spentOf, ThreadCard } from "./card.tsx";
import "./page.css";
import { type Card, overview } from "./protocol.ts";

const watchCards = (peer: Peer) => peer.watch(overview);

function Cards({ cards }: { cards: readonly Card[] }): ReactNode {
  const listed = new Map(useWatched(useWorkbench().list, ({ rows }) => rows)?.map((row) => [row.id, row]));
  // A thread that has run for long may be past the loaded part of the list.
  const ids = cards.map(({ thread }) => thread).filter((id) => !listed.has(id));
  const older = useLoaded(threads, "rows", { ids }, ids.length > 0 && cards).value;
  const shown = cards.flatMap((card) => {
    const row = listed.get(card.thread) ?? older?.find(({ id }) => id === card.thread);
    return row ? [{ card, row }] : [];
  });
  const waiting = shown.filter(({ row }) => row.status === "waiting").length;
  const sum = (key: "cost" | "covered" | "tokens"): number => cards.reduce((total, card) => total + card[key], 0);
  const total = { cost: sum("cost"), covered: sum("covered"), tokens: sum("tokens") };
  const facts = [
    counted(cards.length, "active thread"),
    waiting > 0 && `${waiting} waiting for you`,
    total.cost + total.tokens > 0 && `${spentOf(total)} so far`,
  ];
  return (
    <>
      <p className="overview-total caption">{facts.filter(Boolean).join(" · ")}</p>
      <ul className="overview-cards" aria-label="Active threads">
        {shown.map(({ card, row }, place) => (
          <ThreadCard key={row.id} card={card} row={row} place={place} />
        ))}
      </ul>
    </>
  );
}

export default function OverviewPage(): ReactNode {
  const { peer, commands } = useWorkbench();
  const [attempt, setAttempt] = useState(0);
  const [now, setNow] = useState<ReturnType<typeof watchCards>["current"]>();
  useEffect(() => {
    const watch = watchCards(peer);
    watch.subscribe(() => setNow(watch.current));
    return () => watch.close();
  }, [peer, attempt]);
  const cards = now?.status === "ready" ? now.state : null;
  return (
    <div className="overview vstack">
      {now?.status === "refused" ? (
        <Callout
          level="error"
          title="The overview could not be loaded"
          text={now.refusal.message}
          actions={<Button onClick={() => setAttempt(attempt + 1)}>Try again</Button>}
        />
      ) : !cards ? (
        <Skeleton label="Loading the active threads" lines={5} />
      ) : cards.length === 0 ? (
        <Empty icon={LayoutGrid} title="No agents are working right now">
          Each running thread gets a card here, with what it is doing and what it has cost.
          <Button needs="write" onClick={() => commands.run("thread.new")}>
            Start a thread
          </Button>
        </Empty>
      ) : (
        <Cards cards={cards} />
      )}
    </div>
  );
}
