import { messageOf, Statechart } from "tau/kit";
import type { Workbench } from "tau/kit/view";
import type { KitLife, ThreadRow } from "../common/api.ts";
import { requestFollowerMachine } from "./machine.ts";
import { requests, type Status, type Where } from "./protocol.ts";
import type { Known } from "./state.ts";

export function look({ peer }: Workbench, known: Known, where: Where, asked = false): Promise<Status> {
  const answer = peer.ask(requests, "look", { ...where, asked });
  return known.learn(
    where.cwd,
    answer.catch((error: unknown) => ({ problem: messageOf(error) })),
  );
}

const isWorking = ({ status }: ThreadRow): boolean => status === "running" || status === "waiting";

function onTurnEnd({ list }: Workbench, ended: (row: ThreadRow) => unknown): () => void {
  const rows = (): ThreadRow[] => (list.current.status === "ready" ? list.current.state.rows : []);
  let working = rows().filter(isWorking);
  return list.subscribe(() => {
    const before = new Set(working.map(({ id }) => id));
    working = rows().filter(isWorking);
    for (const row of rows()) if (before.has(row.id) && !isWorking(row)) ended(row);
  });
}

/** Asks when a thread is shown, a turn ends or the window is focused, and while checks on screen are pending. */
export function follow(workbench: Workbench, { signal, atEnd }: KitLife, known: Known): void {
  const { onScreen, statuses, summaries } = known;
  const remembered = workbench.peer.watch(requests);
  remembered.subscribe(() => remembered.current.status === "ready" && summaries.set(remembered.current.state));
  atEnd(workbench.kits.subscribe(() => remembered.retry()));
  atEnd(() => remembered.close());

  const follower = Statechart.createActorWith(requestFollowerMachine, {
    look: (_, where) => where && void look(workbench, known, where),
  }).start();
  atEnd(() => follower.stop());
  const show = (): void =>
    follower.send(
      onScreen.current && !document.hidden ? { type: "shown", where: onScreen.current } : { type: "hidden" },
    );
  show();
  atEnd(onScreen.subscribe(show));
  document.addEventListener("visibilitychange", show, { signal });
  addEventListener("focus", () => follower.send({ type: "nudged" }), { signal });

  let before = statuses.current;
  const tell = (): void => {
    for (const [cwd, status] of statuses.current) {
      const pending = status.request?.checks.some(({ state }) => state === "pending") ?? false;
      if (status !== before.get(cwd)) follower.send({ type: "learned", cwd, pending });
    }
    before = statuses.current;
  };
  atEnd(statuses.subscribe(tell));
  atEnd(
    onTurnEnd(
      workbench,
      ({ id, cwd }) => workbench.access.current === "read" || look(workbench, known, { cwd, thread: id }),
    ),
  );
}
