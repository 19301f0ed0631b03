import { expect, onTestFinished, test } from "vitest";
import { waitFor } from "xstate";
import { connect } from "../../../actors/client/connection.ts";
import { askToPair } from "../../../actors/client/pair.ts";
import { realClock } from "../../../actors/system/clock.ts";
import { agents, treeOf } from "../../../kits/agents/protocol.ts";
import { races } from "../../../kits/race/protocol.ts";
import { remoteWork } from "../../../kits/remote-work/protocol.ts";
import { readOnce } from "../../../machines/client/link/watching.ts";
import { repeatable } from "../../../machines/protocol/actor.ts";
import { addingRemoteHosts } from "../../../machines/protocol/adding-remote-hosts.ts";
import { machines, peerOn } from "../../../machines/protocol/remote-hosts.ts";
import { threads } from "../../../machines/protocol/threads.ts";
import { dialFromNode } from "../../../transports/node-socket.ts";
import { hostPart, installKit, resultOf, use } from "../../support/kits.ts";
import { Sandbox } from "../../support/sandbox.ts";
import { addByLink, devicesOf, linkTo, listOf } from "./two-hosts.ts";

const ERRAND = `
  tool("errand", async ({ input }) => {
    const [machine] = await host.peer.ask(kit.machines, "check", {});
    if (machine.status !== "online") return machine.status;
    const there = kit.peerOn(host.peer, machine.id);
    const id = crypto.randomUUID();
    await there.ask(kit.threads, "start", { id, cwd: "~/project", text: input.text }, "errand-" + id);
    await there.ask(kit.threadAt(id), "await-prompt", { prompt: "errand-" + id });
    return (await kit.readOnce(there, kit.threadAt(id))).items.at(-1).text;
  }),
  tool("forget", async () => host.peer.ask(kit.machines, "remove", { id: (await kit.readOnce(host.peer, kit.machines))[0].id })),
  api.actors.of(() => api.serve({ messages: { ping: kit.repeatable("read", {}) } }, { ping: () => {} }))`;

const errandAt = (path: string) => ({ path, protocol: { messages: { ping: repeatable("read", {}) } } });

test("kits reach a remote host as its companion device, and a paired device cannot reach any", async () => {
  const [laptop, desk] = [await Sandbox.create(), await Sandbox.create()];
  for (const box of [laptop, desk]) onTestFinished(() => box.close());
  const files = { "host.ts": hostPart(ERRAND) };
  await Promise.all([
    installKit(laptop, "errands", files, { permissions: ["tools", "machines"], forDevices: ["local"] }),
    desk.tau("threads"),
  ]);
  await addByLink(laptop, desk, "--name", "desk");
  const [{ id }] = (await listOf(laptop)) as [{ id: string }];

  expect(await resultOf(laptop, use("errand", { text: "Fetch it" }))).toBe("You said: Fetch it");
  expect(desk.model.prompts).toEqual(["Fetch it"]);
  const companion = (await devicesOf(desk)).find(({ kind }) => kind === "companion")!;
  expect((await devicesOf(desk)).filter(({ changedAt }) => changedAt !== null)).toEqual([companion]);
  expect(await resultOf(laptop, use("forget"))).toContain("Only the owner");

  const { url } = await laptop.json<{ url: string }>("status");
  const dial = () => dialFromNode(`${url.replace("http", "ws")}/link`);
  const showDigits = (digits: string) => void laptop.tau("pair", "allow", digits);
  const { token } = await askToPair({ dial, name: "Phone", showDigits, clock: realClock });
  const { peer, actor } = connect({ dial, credential: () => ({ token }), clock: realClock });
  onTestFinished(() => void actor.stop());
  await waitFor(actor, (snapshot) => snapshot.matches({ linked: "online" }));
  await peer.ask(errandAt("kit/test.errands/local"), "ping", {});
  expect(await readOnce(peer, agents)).toEqual({});
  await expect.poll(() => readOnce(peer, treeOf("any"))).toEqual([]);
  const entries = ["One", "Two"].map((label) => ({ runtime: "pi", label }));
  for (const attempt of [
    () => peer.ask(remoteWork, "loads", {}),
    () => peer.ask(races, "start", { id: crypto.randomUUID(), cwd: "/", entries, prompt: { text: "Go" }, machine: id }),
    () => readOnce(peer, machines),
    () => peer.ask(machines, "check", {}),
    () => peer.ask(addingRemoteHosts, "add", { target: url, agents: false }),
    () => readOnce(peerOn(peer, id), threads),
    () => peerOn(peer, id).ask(threads, "projects", {}),
    () => peerOn(peer, "unknown").ask(threads, "projects", {}),
    () => peer.ask(errandAt("kit/test.errands"), "ping", {}),
  ])
    await expect(attempt()).rejects.toMatchObject({ code: "forbidden" });

  await desk.tau("pair", "revoke", companion.id);
  await expect.poll(() => resultOf(laptop, use("errand", { text: "Again" }))).toBe("signed-out");
  expect(await listOf(laptop)).toMatchObject([{ status: "online", agentsRefused: true }]);

  await laptop.tau("kit", "remove", "test.errands");
  await installKit(laptop, "nosy", files, { permissions: ["tools"] });
  expect(await resultOf(laptop, use("errand", { text: "Pry" }))).toContain('needs the permission "machines"');

  for (const [target, said] of [
    [await linkTo(laptop), "belongs to this machine"],
    ["ssh://-oProxyCommand=x", "not of the form ssh://"],
    ["ftp://127.0.0.1", "Enter a pairing link"],
    [`${url}/#pair=cut-short`, "pairing link is incomplete"],
  ])
    expect(await laptop.attempt("machine", "add", target!)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(said!),
    });
  expect((await laptop.attempt("run", "--machine", "desk", "Hi")).stderr).toContain("needs --cwd");
  expect((await laptop.attempt("threads", "--machine", "dusk")).stderr).toContain("There are desk.");

  // The inbox lists and follows the other machine's threads too.
  await desk.tau("inbox", "dismiss", (await desk.json("threads"))[0].id);
  const follower = laptop.start(["inbox", "--follow", "--json"]);
  const followed = () => follower.output.stdout.split("\n").filter((line) => line.includes('"machine":"desk"'));
  const there = ["--machine", "desk"];
  const asking = laptop.start([
    "run",
    ...there,
    "--cwd",
    "~/project",
    "--access",
    "ask",
    use("bash", { command: "pwd" }),
  ]);
  await expect.poll(() => asking.output.stderr).toMatch(/tau answer \S+ --machine "desk"/);
  await expect.poll(followed).toContainEqual(expect.stringContaining('"reason":"question"'));
  const [first] = await laptop.json("inbox");
  expect(first).toMatchObject({ reason: "question", machine: "desk" });
  expect(await laptop.tau("inbox", "--local")).not.toContain(first.threadId);
  const start = first.threadId.slice(0, 8);
  await laptop.tau("answer", start, "allow", ...there);
  await laptop.tau("wait", start, ...there);
  await expect.poll(() => laptop.json("inbox", ...there)).toMatchObject([{ threadId: first.threadId, reason: "done" }]);
  await laptop.tau("inbox", "dismiss", start, ...there);
  await expect.poll(() => followed().at(-1)).toContain('"type":"removed"');
  await desk.tau("quit");
  expect(await laptop.attempt("inbox")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("The threads on desk are left out."),
  });
});
