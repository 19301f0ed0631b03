import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { WebSocket } from "ws";
import { PROTOCOL_VERSION } from "../../machines/protocol/frames.ts";
import { decode, encode } from "../../transports/codec.ts";
import { TauPage } from "../support/browser.ts";
import { journey } from "../support/journey.ts";

async function dial(link: string, options = {}) {
  const socket = new WebSocket(`ws://${new URL(link).host}/link`, options);
  const heard: unknown[] = [];
  socket.on("message", (packet: Buffer) => heard.push(...decode(packet)));
  await once(socket, "open");
  const closed = new Promise((resolve) => socket.on("error", () => {}).on("close", () => resolve(heard)));
  return { socket, heard, closed };
}

journey(
  "a link signs in one browser permanently, and leaves nothing in the address or a cookie",
  async ({ box, browser }) => {
    const { id } = box.session((session) => session.turns(1));
    const link = await box.link(id);
    const tau = await TauPage.open(browser, link);
    await tau.shows("Answer 1.");
    expect([new URL(tau.page.url()).hash, await tau.page.context().cookies()]).toEqual(["", []]);
    await box.tau("quit");
    await box.tau("threads");
    await tau.page.reload();
    await tau.shows("Answer 1.");

    const stranger = await TauPage.open(browser, link);
    await stranger.says("tau link");
    expect(await stranger.page.content()).not.toContain("Question 1");
    await stranger.page.goto(await box.link(id));
    await stranger.shows("Answer 1.");
  },
);

journey(
  "the host serves only the static page, under a strict CSP, and only for its own host name and origin",
  async ({ box }) => {
    const { link } = await box.host();
    const { port, origin } = new URL(link);
    const status = async (path: string, headers = {}) =>
      (await once(get({ host: "127.0.0.1", port, path, headers }), "response"))[0].resume().statusCode;
    expect((await fetch(origin)).headers.get("content-security-policy")).toMatch(
      /^default-src 'none'; script-src 'self'; style-src 'self';/,
    );
    expect([
      await status("/../tau.js"),
      await status("/%2e%2e/tau.js"),
      await status("/%"),
      await status("/link"),
    ]).toEqual([404, 404, 404, 404]);
    expect([
      await status("/", { host: `rebound.example:${port}` }),
      await status("/", { origin: "http://127.0.0.1:1" }),
    ]).toEqual([403, 403]);
    const [tunnelled] = await once(get({ host: "127.0.0.1", port, headers: { host: "localhost:1" } }), "response");
    expect([tunnelled.statusCode, await text(tunnelled)]).toEqual([
      403,
      expect.stringContaining(`ssh -L ${port}:127.0.0.1:${port}`),
    ]);
    await expect(dial(link, { origin: "https://other.example" })).rejects.toThrow("403");
  },
);

journey("a bad frame closes its own connection and nothing else", async ({ box }) => {
  const { link, child } = await box.host();
  const { token } = JSON.parse(readFileSync(join(box.state, "host.json"), "utf8"));
  const hello = { is: "hello", version: PROTOCOL_VERSION, credential: { token } };
  const bystander = await dial(link);
  bystander.socket.send(encode(hello));

  const before: [Uint8Array | string, unknown[]][] = [
    [encode({ is: "watch", watch: 1, to: "threads" }), []],
    [encode({ ...hello, credential: { token: "w".repeat(32) } }), [{ is: "rejected", reason: "signed-out" }]],
    [encode({ ...hello, version: 0 }), [{ is: "rejected", reason: "version" }]],
    [encode({ ...hello, padding: "x".repeat(100_000) }), []],
    ["text", []],
  ];
  for (const [packet, answer] of before) {
    const { socket, closed } = await dial(link);
    socket.send(packet);
    expect(await closed).toEqual(answer);
  }
  for (const packet of [
    Uint8Array.of(0xc1),
    encode({ is: "nonsense" }),
    new Uint8Array(100).fill(0x91),
    new Uint8Array(33 * 1024 * 1024),
  ]) {
    const { socket, heard, closed } = await dial(link);
    socket.send(encode(hello));
    await expect.poll(() => heard).toHaveLength(1);
    socket.send(packet);
    expect(await closed).toEqual([{ is: "welcome", access: "owner", device: "host" }]);
  }
  bystander.socket.send(encode({ is: "ask", id: "1", to: "threads", type: "trashed", payload: {} }));
  await expect.poll(() => bystander.heard.at(-1)).toEqual({ is: "reply", id: "1", value: [] });
  expect(child.exitCode).toBeNull();
});
