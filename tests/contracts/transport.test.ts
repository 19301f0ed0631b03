// What every transport must do. The far end of each runs the same small actor over the real link.
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { fileURLToPath } from "node:url";
import { MessageChannel } from "node:worker_threads";
import { describe, expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { firstState } from "../../machines/client/link/watching.ts";
import type { Channel } from "../../transports/channel.ts";
import { mainPortChannel, pagePortChannel } from "../../transports/electron-port.ts";
import { memoryChannels } from "../../transports/memory.ts";
import { dialFromNode, nodeSocketChannel, SOCKET_OPTIONS } from "../../transports/node-socket.ts";
import { pair } from "../../transports/pair.ts";
import { portChannel } from "../../transports/port.ts";
import { nobodyAt } from "../../transports/served.ts";
import { streamChannel } from "../../transports/stream.ts";
import { Tunnels } from "../../transports/tunnels.ts";
import { dialFromBrowser } from "../../transports/web-socket.ts";
import { StandInPort } from "../support/electron/port.ts";
import { notebook, serveNotebook } from "./notebook.ts";

async function overWebSocket(dial: (url: string) => Channel): Promise<Channel> {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0, ...SOCKET_OPTIONS });
  server.on("connection", (socket) => serveNotebook(nodeSocketChannel(socket)));
  onTestFinished(() => server.close());
  await once(server, "listening");
  return dial(`ws://127.0.0.1:${(server.address() as AddressInfo).port}`);
}

const TRANSPORTS: Record<string, () => Channel | Promise<Channel>> = {
  memory() {
    const [near, far] = memoryChannels();
    serveNotebook(far);
    return near;
  },
  "Node's WebSocket": () => overWebSocket(dialFromNode),
  "a browser's WebSocket": () => overWebSocket(dialFromBrowser),
  "a child process"() {
    const child = spawn(process.execPath, [fileURLToPath(new URL("notebook-process.ts", import.meta.url))], {
      stdio: ["ignore", "inherit", "inherit", "pipe"],
    });
    onTestFinished(() => void child.kill());
    return streamChannel(child.stdio[3] as Duplex);
  },
  "Electron's ports, from the page"() {
    const { port1, port2 } = new MessageChannel();
    serveNotebook(mainPortChannel(new StandInPort(port2)));
    return pagePortChannel(port1 as never);
  },
  "Electron's ports, from the window's process"() {
    const { port1, port2 } = new MessageChannel();
    serveNotebook(pagePortChannel(port2 as never));
    return mainPortChannel(new StandInPort(port1));
  },
  "a tunnel"() {
    const near = new Tunnels((message) => queueMicrotask(() => far.receive(message)));
    const far = new Tunnels((message) => queueMicrotask(() => near.receive(message)));
    serveNotebook(far.open("one"));
    return near.open("one");
  },
  "a message port"() {
    const { port1, port2 } = new MessageChannel();
    serveNotebook(portChannel(port2));
    return portChannel(port1);
  },
};

describe.each(Object.entries(TRANSPORTS))("over %s", (_, open) => {
  async function connect() {
    const channel = await open();
    const closed = Promise.withResolvers<void>();
    const peer = pair(channel, { directory: nobodyAt, failed: closed.reject, closed: () => closed.resolve() });
    onTestFinished(() => channel.close());
    return { peer, channel, closed: closed.promise };
  }

  test("a request gets its reply, whatever text it contains", async () => {
    const { peer } = await connect();
    const text = "Größe 認証 👩‍💻 \u2028\0";
    expect(await peer.ask(notebook, "echo", { text })).toBe(text);
  });

  test("thousands of messages arrive in order", async () => {
    const { peer } = await connect();
    const lines = Array.from({ length: 3000 }, (_, line) => `line ${line}`);
    for (const text of lines) peer.send(notebook, "write", { text });
    expect(await firstState(peer.watch(notebook))).toEqual(lines);
  });

  test("a watcher gets a snapshot and then each event", async () => {
    const { peer } = await connect();
    await peer.ask(notebook, "write", { text: "before" });
    const watch = peer.watch(notebook);
    const events: unknown[] = [];
    watch.subscribe((event) => events.push(event));
    await firstState(watch);
    await peer.ask(notebook, "write", { text: "after" });
    expect(events).toEqual([undefined, "after"]);
    expect(watch.current).toEqual({ status: "ready", state: ["before", "after"] });
  });

  test("a large frame arrives whole, and one past the limit is refused before it is sent", async () => {
    const { peer } = await connect();
    expect(await peer.ask(notebook, "echo", { text: "x".repeat(8_000_000) })).toHaveLength(8_000_000);
    await expect(peer.ask(notebook, "echo", { text: "x".repeat(34_000_000) })).rejects.toThrow("larger than");
    expect(await peer.ask(notebook, "echo", { text: "still here" })).toBe("still here");
  });

  test("an invalid payload or address is refused with an error that names it, and the link stays up", async () => {
    const { peer } = await connect();
    await expect(peer.ask(notebook, "echo", { text: 1 as never })).rejects.toThrow("Invalid echo (text)");
    await expect(peer.ask({ ...notebook, path: "nobody" }, "echo", { text: "" })).rejects.toThrow(
      'no actor at "nobody"',
    );
    expect(await peer.ask(notebook, "echo", { text: "still here" })).toBe("still here");
  });

  test("a malformed packet closes the link and rejects the pending requests", async () => {
    const { peer, channel, closed } = await connect();
    const pending = peer.ask(notebook, "wait", {}).catch((error) => error.code);
    channel.send(Uint8Array.of(0xc1), () => {});
    await closed;
    expect(await pending).toBe("disconnected");
  });

  test("the sender is notified when a packet has been sent", async () => {
    const { channel } = await connect();
    const ping = Uint8Array.of(0x81, 0xa2, ...Buffer.from("is"), 0xa4, ...Buffer.from("ping"));
    await expect(new Promise((written) => channel.send(ping, () => written("written")))).resolves.toBe("written");
  });
});
