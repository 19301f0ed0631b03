import { Flag, Square, Trash2 } from "lucide-react";
import { type ReactNode, useCallback } from "react";
import { readOnce } from "tau/kit";
import { Button, Empty, format, Skeleton, useActor, useLoaded, useWorkbench } from "tau/kit/view";
import * as z from "zod/mini";
import { Column } from "./column.tsx";
import { isRunning, raceAt } from "./protocol.ts";

const shape = z.object({ race: z.uuid() });

function Missing({ id }: { id: string }): ReactNode {
  const { peer } = useWorkbench();
  const { error } = useLoaded(useCallback(() => readOnce(peer, raceAt(id)), [peer, id]));
  if (error === undefined) return <Skeleton label="Loading the race" />;
  return (
    <Empty icon={Flag} title="This race is gone">
      <p>A race expires 14 days after it is decided. Its threads stay.</p>
    </Empty>
  );
}

export default function Board({ params }: { params: unknown }): ReactNode {
  const { attempt, peer } = useWorkbench();
  const id = shape.safeParse(params).data?.race ?? "unknown";
  const race = useActor(raceAt(id));
  if (!race) return <Missing id={id} />;
  const { title, base, check, expiresAt, entrants } = race;
  const runs = entrants.some(isRunning);
  return (
    <div className="race-board" data-takes-focus tabIndex={-1}>
      <header>
        <div>
          <h2>{title}</h2>
          <p className="quiet">
            From <code>{base.slice(0, 7)}</code> · {check === "" ? "No check" : <code>{check}</code>}
            {expiresAt !== undefined && ` · Any entrant can be kept until ${format.when(expiresAt)}`}
          </p>
        </div>
        {(runs || expiresAt === undefined) && (
          <Button
            icon={runs ? Square : Trash2}
            needs="write"
            onClick={() => attempt(() => peer.ask(raceAt(id), runs ? "stop" : "discard", {}))}
          >
            {runs ? "Stop the race" : "Keep none"}
          </Button>
        )}
      </header>
      <div className="race-columns">
        {entrants.map((entrant, at) => (
          <Column key={entrant.thread} race={race} entrant={entrant} number={at + 1} />
        ))}
      </div>
    </div>
  );
}
