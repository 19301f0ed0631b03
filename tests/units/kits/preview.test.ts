import { EventEmitter, once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { ownListeners } from "../../../actors/host/own-listeners.ts";
import { addressOf } from "../../../kits/preview/address.ts";
import { admit, type Network } from "../../../kits/preview/guard.ts";
import { InputQueue } from "../../../kits/preview/input-queue.ts";
import { OnDemand } from "../../../kits/preview/on-demand.ts";
import { GuardedProxy } from "../../../kits/preview/proxy.ts";
import { Screencast } from "../../../kits/preview/screencast.ts";

test.each([
  ["3000", "http://localhost:3000/"],
  [" localhost:5173/a?b#c\n", "http://localhost:5173/a?b#c"],
  ["app.localhost", "http://app.localhost/"],
  ["[::1]:8080", "http://[::1]:8080/"],
  ["site.example/docs", "https://site.example/docs"],
  ["site.example:443", "https://site.example/"],
  ["index.html#top", "http://files.tau.localhost/index.html#top"],
  ["dist/a b%.html?x=1", "http://files.tau.localhost/dist/a%20b%25.html?x=1"],
  ["/shop/a.html", "http://files.tau.localhost/a.html"],
  ["file:///shop/a%20b.html", "http://files.tau.localhost/a%20b.html"],
])("the input %j becomes the address %s", (typed, address) => {
  expect(addressOf(typed, "/shop")).toBe(address);
});

test.each([
  ["", "is empty"],
  ["/shop-2/a.html", "outside /shop"],
  ["file:///shop/%2e%2e/a", "outside /shop"],
  ["file://server/share", "but not file:"],
  ["DATA:text/html,a", "but not data:"],
  ["http://", "neither an address nor a file"],
])("%j is refused", (typed, reason) => {
  expect(() => addressOf(typed, "/shop")).toThrow(reason);
});

test("a host name is checked by all its addresses, and is not resolved if the policy forbids it", async () => {
  const lookUp = vi.fn<Network["lookUp"]>(async () =>
    ["192.0.2.9", "::ffff:192.0.2.1"].map((address) => ({ address, family: 4 })),
  );
  const network = { lookUp, ownAddresses: () => ["192.0.2.1"] };
  const ask = (url: string, policy: object) =>
    admit(new URL(url), { policy: { network: "any", ...policy }, ownPorts: [443] }, network);
  await expect(ask("http://a.example", { network: "loopback", hosts: ["b.example"] })).rejects.toThrow(
    "not allow a.example",
  );
  expect(lookUp).not.toHaveBeenCalled();
  await expect(ask("http://a.example.", { network: "loopback", hosts: ["A.example"] })).resolves.toHaveLength(2);
  await expect(ask("https://a.example", {})).rejects.toThrow("is Tau itself");
  await expect(ask("https://192.0.2.9", {})).resolves.toHaveLength(1);
});

test("the host knows each of its listeners for as long as it is open", async () => {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  expect(ownListeners().ports).toContain(port);
  await once(server.close(), "close");
  expect(ownListeners().ports).not.toContain(port);
});

test("the proxy does nothing without its password", async () => {
  const keeper = { admit: vi.fn<() => never>(), serveFile: vi.fn<() => never>(), failed: vi.fn<() => never>() };
  await using proxy = new GuardedProxy(keeper);
  await proxy.listen();
  const to = {
    host: "127.0.0.1",
    port: proxy.port,
    agent: false,
    headers: { "proxy-authorization": `Basic ${btoa("tau:guess")}` },
  };
  const [plain] = await once(request({ ...to, path: "http://files.tau.localhost/" }).end(), "response");
  const [tunnel] = await once(request({ ...to, method: "CONNECT", path: `127.0.0.1:${proxy.port}` }).end(), "connect");
  expect([plain.statusCode, tunnel.statusCode]).toEqual([407, 407]);
  expect([...keeper.admit.mock.calls, ...keeper.serveFile.mock.calls]).toEqual([]);
});

test("a slow client gets only the newest frame, and no frame is captured once nobody asks", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let listener: (frame: object) => void = () => {};
  const send = vi.fn<(method: string) => Promise<void>>(async () => {});
  const cast = new Screencast({ on: (_: string, given: never) => (listener = given), send } as never);
  const paint = (text: string) => listener({ data: btoa(text), metadata: {} });
  const asked = cast.next(undefined);
  paint("1");
  const first = (await asked)!;
  for (const text of ["2", "3", "4"]) paint(text);
  expect([first, await cast.next(first.id)].map((frame) => String(frame!.bytes))).toEqual(["1", "4"]);
  expect(send).not.toHaveBeenCalledWith("Page.stopScreencast");
  vi.advanceTimersByTime(3000);
  expect(send).toHaveBeenLastCalledWith("Page.stopScreencast");
});

test("input keeps its order on a slow link, and pointer movements are merged", async () => {
  const sent: unknown[] = [];
  const queue = new InputQueue(
    async ({ events }) => (sent.push(events), {}),
    () => {},
  );
  const wheel = { type: "wheel", x: 0, y: 0, dx: 0, dy: 5 } as const;
  for (const x of [1, 2, 3]) queue.add({ type: "move", x, y: 0 });
  for (const event of [{ type: "text", text: "a" } as const, { ...wheel }, { ...wheel }]) queue.add(event);
  await expect
    .poll(() => sent)
    .toEqual([
      [{ type: "move", x: 1, y: 0 }],
      [
        { type: "move", x: 3, y: 0 },
        { type: "text", text: "a" },
        { ...wheel, dy: 10 },
      ],
    ]);
});

test("a failed launch reports its cause to every waiter and is cleaned up, and the next launch starts afresh", async () => {
  const steps: string[] = [];
  const life = new OnDemand({
    async launch(cleanUp) {
      cleanUp.defer(() => void steps.push("undone"));
      if (steps.push("launched") === 1) throw new Error("No browser");
      return "browser";
    },
    idleMs: () => 60_000,
    changed() {},
  });
  const failures = await Promise.all([life.open().catch(String), life.open().catch(String)]);
  expect(failures).toEqual(["Error: No browser", "Error: No browser"]);
  expect(await life.open()).toBe("browser");
  await life.end();
  expect(steps).toEqual(["launched", "undone", "launched", "undone"]);
});

test("an out-of-order frame is dropped, but a frame after the clock was set back is shown", async () => {
  const cdp = Object.assign(new EventEmitter(), { send: async () => {} });
  const cast = new Screencast(cdp as never);
  const shownAfter = async (...timestamps: number[]) => {
    const asked = cast.next(undefined);
    for (const timestamp of timestamps)
      cdp.emit("Page.screencastFrame", { data: btoa(String(timestamp)), metadata: { timestamp } });
    await asked;
    return String((await cast.next(undefined))?.bytes);
  };
  expect(await shownAfter(5000.02, 5000.01)).toBe("5000.02");
  expect(await shownAfter(1400)).toBe("1400");
});
