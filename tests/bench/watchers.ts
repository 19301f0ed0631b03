// What watching clients cost the host: paired devices in another network namespace, over TLS. Needs root.
import { setTimeout as sleep } from "node:timers/promises";
import { TLSSocket } from "node:tls";
import { WebSocket } from "ws";
import { inRoot } from "../../.config/paths.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import type { NetworkView } from "../../machines/protocol/network.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { threads } from "../../machines/protocol/threads.ts";
import { nodeSocketChannel, SOCKET_OPTIONS } from "../../transports/node-socket.ts";
import { Lan } from "../support/namespaces.ts";
import { ownerOf, pairAt, signIn } from "../support/remote.ts";
import { cpuMs, median } from "./measuring.ts";
import { percentile } from "./sampling.ts";
import { scaled } from "./scale.ts";

const RUNS = Number(process.env.TAU_BENCH_RUNS ?? 3);
const STREAM_MS = 4000;
const FLOOD_MB = 24;
/** Of a longer reply, a client gets only the start. */
const PIECES_IN_A_REPLY = 12;
const CROWD = scaled(50);
const STALLED = scaled(10);
/** Has the host print what it holds, in and beside its heap, once its garbage is collected. */
const PROBE = `data:text/javascript,process.on("SIGUSR2", async () => {
  gc(); await new Promise((go) => setTimeout(go, 200)); gc();
  const { heapUsed, external } = process.memoryUsage();
  console.log("holds " + (heapUsed + external));
})`;

async function until(holds: () => boolean): Promise<void> {
  for (const deadline = Date.now() + 30_000; !holds(); await sleep(2))
    if (Date.now() > deadline) throw new Error(`It never came to ${holds.toString()}`);
}

async function setUp(lan: Lan) {
  const [desk, away] = [lan.computer(), lan.computer()];
  const box = await desk.sandbox();
  const host = box.spawn(process.execPath, ["--expose-gc", "--import", PROBE, inRoot("dist/tau.js"), "host"]);
  await until(() => host.output.stdout.includes("http:"));
  const heldMb = async (): Promise<number> => {
    host.output.stdout = "";
    host.child.kill("SIGUSR2");
    await until(() => /holds \d+\n/.test(host.output.stdout));
    return Number(/holds (\d+)/.exec(host.output.stdout)![1]) / 2 ** 20;
  };
  const { endpoints, pin } = await box.json<NetworkView>("network", "on", "lan");
  const owner = await ownerOf(lan, desk, box);
  const { origin: url, hostname, port } = new URL(endpoints[0]!.url);
  const { token } = await pairAt(owner, await away.tunnelTo(url), { pin: pin! });

  /** Watches what a page does, and notes how long after the model said it each piece arrives. */
  async function watcher(thread: string) {
    const wire = await away.connect(Number(port), hostname);
    // It greets with its first write. Node's HTTP client drops a socket on which the host's handshake already waits.
    const createConnection = () => new TLSSocket(wire);
    const socket = new WebSocket(`${url}/link`, { ...SOCKET_OPTIONS, createConnection });
    const { peer, actor } = await signIn(lan, () => nodeSocketChannel(socket), token);
    const seen = { delays: [] as number[], snapshots: 0 };
    peer.watch(threads);
    const watch = peer.watch(threadAt(thread));
    watch.subscribe((event) => {
      if (!event) seen.snapshots++;
      const text = event?.type === "item-added" ? event.item.text : event?.type === "text-added" ? event.text : "";
      for (const [, at] of text.matchAll(/<([\d.]+)>/g)) seen.delays.push(performance.now() - Number(at));
    });
    await until(() => seen.snapshots > 0);
    const view = () => (watch.current.status === "ready" ? watch.current.state : undefined);
    return { seen, view, socket, leave: () => actor.stop() };
  }
  return { box, owner, watcher, heldMb, pid: host.child.pid! };
}
type Stage = Awaited<ReturnType<typeof setUp>>;

const stamp = (): string => `<${performance.now().toFixed(1)}> `;
const say = (owner: Peer, thread: string, text: string) => owner.ask(threadAt(thread), "prompt", { text });

/** Counts from the first piece to the last, so that a turn's fixed costs do not flatter the ratio. */
async function stream({ box, owner, watcher, pid }: Stage, thread: string, clients: number, perSecond: number) {
  // One at a time, since the host lets only so many wait to sign in.
  const watchers = await Array.fromAsync({ length: clients }, () => watcher(thread));
  const pieces = (STREAM_MS / 1000) * perSecond;
  const allHave = (count: number) => until(() => watchers.every(({ seen }) => seen.delays.length >= count));
  let spent = 0;
  box.model.on("stream", async (_, reply) => {
    reply.say(stamp());
    await allHave(1);
    await sleep(300);
    const [before, start] = [cpuMs([pid]), performance.now()];
    for (let piece = 1; piece <= pieces; piece++) {
      await sleep(Math.max(0, start + (piece * 1000) / perSecond - performance.now()));
      reply.say(stamp());
    }
    await allHave(pieces + 1);
    spent = cpuMs([pid]) - before;
  });
  await say(owner, thread, "stream");
  await until(() => spent > 0 && watchers[0]!.view()?.info.status === "idle");
  for (const { leave } of watchers) leave();
  return { spent, delays: watchers.flatMap(({ seen }) => seen.delays.slice(1)) };
}

async function crowdFigures(): Promise<Record<string, string>> {
  await using lan = new Lan();
  const stage = await setUp(lan);
  const thread = await stage.box.send("hello");
  const figures: Record<string, string> = {};
  await stream(stage, thread, CROWD, 100);
  for (const rate of [100, 30, 10]) {
    const [one, many]: Awaited<ReturnType<typeof stream>>[][] = [[], []];
    for (let run = 0; run < RUNS; run++) {
      one!.push(await stream(stage, thread, 1, rate));
      many!.push(await stream(stage, thread, CROWD, rate));
    }
    const [alone, together] = [one!, many!].map((runs) => median(runs.map(({ spent }) => spent)));
    figures[`The host's CPU time at ${rate} pieces a second: 1 client, ${CROWD}`] =
      `${alone!.toFixed(0)} ms, ${together!.toFixed(0)} ms, ${(together! / alone!).toFixed(1)}×`;
    figures[`From the model to a client at ${rate} a second, median: 1 client, ${CROWD}`] = [one!, many!]
      .map((runs) =>
        percentile(
          runs.flatMap(({ delays }) => delays),
          0.5,
        ),
      )
      .join(", ");
  }
  return figures;
}

/** A new host streams one huge turn, as fast as one client takes it, while `stalled` others read nothing. */
async function flood(stalled: number): Promise<string> {
  await using lan = new Lan();
  const { box, owner, watcher, heldMb } = await setUp(lan);
  box.piSettings({ compaction: { enabled: false } });
  const thread = await box.send("hello");
  const reader = await watcher(thread);
  await until(() => reader.view()?.info.status === "idle" && reader.view()!.items.length > 1);
  const others = await Array.fromAsync({ length: stalled }, () => watcher(thread));
  for (const { socket } of others) socket.pause();
  const held = [await heldMb()];
  const pieces = FLOOD_MB * 4;
  let piece = 0;
  box.model.on("flood", async (_, reply) => {
    do {
      reply.say(stamp().padEnd(256 * 1024, "word "));
      piece++;
      await until(() => reader.seen.delays.length >= piece);
      if (piece % (pieces / 2) === 0) held.push(await heldMb());
    } while (piece % PIECES_IN_A_REPLY !== 0);
    if (piece < pieces) reply.call("bash", { command: "true" });
  });
  await say(owner, thread, "flood");
  await until(() => held.length === 3);
  // Were the kernel's buffers to take it all, no client would have been behind.
  others[0]?.socket.resume();
  await until(() => stalled === 0 || others[0]!.seen.snapshots > 1);
  const grown = held.slice(1).map((mb) => `${(mb - held[0]!).toFixed(0)} MB`);
  return [...grown, percentile(reader.seen.delays, 0.5)].join(", ");
}

export async function watcherFigures(): Promise<Record<string, string>> {
  return {
    ...(await crowdFigures()),
    [`A turn of ${FLOOD_MB} MB to one client: the host's growth halfway and at the end, a piece's median delay`]:
      await flood(0),
    [`The same beside ${STALLED} clients that read nothing`]: await flood(STALLED),
  };
}
