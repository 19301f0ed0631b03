import { LayoutGrid } from "lucide-react";
import { type ReactNode, useState } from "react";
import { counted } from "tau/kit";
import { Button, Callout, Empty, Skeleton, useWorkbench } from "tau/kit/view";
import { spentOf, ThreadCard } from "./card.tsx";
import "./page.css";
import { type HostCards, useHostCards } from "./use-host-cards.ts";

function Cards({ hosts }: { hosts: readonly HostCards[] }): ReactNode {
  const shown = hosts.flatMap((host) => (host.cards ?? []).map((card) => ({ card, host })));
  const waiting = shown.filter(({ card }) => card.row.status === "waiting").length;
  const sum = (key: "cost" | "covered" | "tokens"): number => shown.reduce((total, { card }) => total + card[key], 0);
  const total = { cost: sum("cost"), covered: sum("covered"), tokens: sum("tokens") };
  const facts = [
    counted(shown.length, "active thread"),
    waiting > 0 && `${waiting} waiting for you`,
    total.cost + total.tokens > 0 && `${spentOf(total)} so far`,
  ];
  return (
    <>
      <p className="overview-total caption">{facts.filter(Boolean).join(" · ")}</p>
      <ul className="overview-cards" aria-label="Active threads">
        {shown.map(({ card, host }, place) => (
          <ThreadCard key={`${host.machine ?? ""}/${card.row.id}`} card={card} host={host} place={place} />
        ))}
      </ul>
    </>
  );
}

function Problem({ host: { machineName, problem, cards }, retry }: { host: HostCards; retry: () => void }): ReactNode {
  const subject = machineName === undefined ? "The overview" : `The threads on ${machineName}`;
  return (
    problem !== undefined && (
      <Callout
        level={machineName === undefined ? "error" : "warning"}
        title={`${subject} ${cards ? "may be out of date" : "could not be loaded"}`}
        text={problem}
        actions={machineName === undefined && <Button onClick={retry}>Try again</Button>}
      />
    )
  );
}

export default function OverviewPage(): ReactNode {
  const { commands } = useWorkbench();
  const [attempt, setAttempt] = useState(0);
  const hosts = useHostCards(attempt);
  const [here] = hosts;
  return (
    <div className="overview vstack">
      {hosts.map((host) => (
        <Problem key={host.machine ?? ""} host={host} retry={() => setAttempt(attempt + 1)} />
      ))}
      {hosts.some(({ cards }) => cards?.length) ? (
        <Cards hosts={hosts} />
      ) : here?.cards ? (
        <Empty icon={LayoutGrid} title="No agents are working right now">
          Each running thread gets a card here, with what it is doing and what it has cost.
          <Button needs="write" onClick={() => commands.run("thread.new")}>
            Start a thread
          </Button>
        </Empty>
      ) : (
        here?.problem === undefined && <Skeleton label="Loading the active threads" lines={5} />
      )}
    </div>
  );
}
