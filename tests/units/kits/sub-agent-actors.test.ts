import { expect, onTestFinished, test } from "vitest";
import { CALLS } from "../../../kits/agents/calls.ts";
import { SimulatedKit } from "../../simulation/agents-kit.ts";
import { SimulatedWorld } from "../../simulation/world.ts";
import { flush } from "../../support/manual-clock.ts";
import { Random } from "../../support/random.ts";

test("a delegation that throws reports its task as failed, and its sibling finishes", async () => {
  const world = new SimulatedWorld(new Random(1));
  let kit!: SimulatedKit;
  world.kitsFor = (life) => (kit = new SimulatedKit(world, life, () => {})).hooks;
  Object.assign(world.agent, { calm: true, curiosity: 0 });
  world.startHost();
  onTestFinished(() => kit.end());
  /** Delivers packets until none is left. The agents take steps only with `work`. */
  const settle = async (work: boolean) => {
    for (let isBusy = true; isBusy;) {
      await flush();
      const sessions = [...world.agent.sessions].filter(({ busy }) => work && busy);
      isBusy = sessions.length + kit.deliveries.length > 0;
      for (const deliver of kit.deliveries.splice(0)) deliver();
      for (const session of sessions) session.step();
    }
  };
  const threads = await world.host!.core.directory("threads");
  void threads.handlers.start!({ id: "root", cwd: "/project", text: "Begin" }, { id: "begin" });
  await settle(true);

  const trees = kit.trees!;
  const call = (input: object) => ({ thread: "root", cwd: "/project", signal: new AbortController().signal, input });
  for (const name of ["broken", "sound"]) void CALLS.spawn(trees, call({ name, task: "Work" }) as never);
  await settle(false);
  trees.agentsOf("root")[0]!.place.watch = () => {
    throw new Error("A bug.");
  };
  void CALLS.message(trees, call({ name: "broken", text: "More" }) as never);
  await settle(false);
  await settle(true);

  expect(trees.rowsOf("root")).toMatchObject([
    { name: "broken", status: "failed", reason: "Tau could not follow it. A bug." },
    { name: "sound", status: "done" },
  ]);
  const transcript = world
    .journalOf("root")
    .map(({ text }) => text)
    .join();
  expect(transcript.match(/<report agent="\w+" status="\w+"/g)).toEqual([
    '<report agent="broken" status="failed"',
    '<report agent="sound" status="done"',
  ]);
  expect([trees.awaitsAgents("root"), world.surprises]).toEqual([false, []]);
});
