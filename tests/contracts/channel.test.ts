// What every channel must do with plain packets, seen from both ends. transport.test.ts runs the link over them.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { Duplex } from "node:stream";
import { MessageChannel } from "node:worker_threads";
import { describe, expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import type { Channel } from "../../transports/channel.ts";
import { LIMITS } from "../../transports/codec.ts";
import { mainPortChannel, pagePortChannel } from "../../transports/electron-port.ts";
import { memoryChannels } from "../../transports/memory.ts";
import { dialFromNode, nodeSocketChannel, SOCKET_OPTIONS } from "../../transports/node-socket.ts";
import { portChannel } from "../../transports/port.ts";
import { streamChannel } from "../../transports/stream.ts";
import { type TunnelMessage, Tunnels } from "../../transports/tunnels.ts";
import { dialFromBrowser } from "../../transports/web-socket.ts";
import { StandInPort } from "../support/electron/port.ts";
import { flush } from "../support/manual-clock.ts";

/** Listens to a channel. `heard` has each packet as text, and "closed". */
function end(channel: Channel) {
  const heard: string[] = [];
  let changed = (): void => {};
  const note = (text: string) => (heard.push(text), changed());
  channel.listen({ received: (packet) => note(Buffer.from(packet).toString()), closed: () => note("closed") });
  onTestFinished(() => channel.close());
  return {
    heard,
    close: () => channel.close(),
    send: (text: string) => new Promise<void>((written) => channel.send(Buffer.from(text), written)),
    until: (text: string) =>
      new Promise<void>((done) => (changed = () => (heard.includes(text) ? done() : undefined))()),
  };
}
type End = ReturnType<typeof end>;

async function webSocketServer() {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0, ...SOCKET_OPTIONS });
  onTestFinished(() => server.close());
  await once(server, "listening");
  const far = new Promise<End>((accept) => server.on("connection", (socket) => accept(end(nodeSocketChannel(socket)))));
  return { url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}`, far, server };
}

/** The near end is returned while it still connects. */
async function overWebSocket(dial: (url: string) => Channel): Promise<[End, Promise<End>]> {
  const { url, far } = await webSocketServer();
  return [end(dial(url)), far];
}

function overPorts(near: (port: any) => Channel, far: (port: any) => Channel): [End, End] {
  const { port1, port2 } = new MessageChannel();
  return [end(near(port1)), end(far(port2))];
}
const inWindowProcess = (port: any) => mainPortChannel(new StandInPort(port));

const CHANNELS: Record<string, () => [End, End] | Promise<[End, Promise<End>]>> = {
  memory: () => memoryChannels().map(end) as [End, End],
  "Node's WebSocket": () => overWebSocket(dialFromNode),
  "a browser's WebSocket": () => overWebSocket(dialFromBrowser),
  async "a byte stream"() {
    const server = createServer({ allowHalfOpen: true }).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const far = once(server, "connection").then(([socket]) => end(streamChannel(socket as Socket)));
    return [end(streamChannel(connect((server.address() as AddressInfo).port, "127.0.0.1"))), far];
  },
  "Electron's ports, from the page": () => overPorts(pagePortChannel, inWindowProcess),
  "Electron's ports, from the window's process": () => overPorts(inWindowProcess, pagePortChannel),
  "a message port": () => overPorts(portChannel, portChannel),
  "a tunnel"() {
    const near: Tunnels = new Tunnels((message) => queueMicrotask(() => far.receive(message)));
    const far: Tunnels = new Tunnels((message) => queueMicrotask(() => near.receive(message)));
    return [end(near.open("one")), end(far.open("one"))];
  },
};

describe.each(Object.entries(CHANNELS))("over %s", (_, open) => {
  test("packets arrive whole and in order in both directions, and the sender hears that they have left", async () => {
    const [near, accepting] = await open();
    await Promise.all(["one", "two"].map(near.send));
    const far = await accepting;
    await Promise.all([far.send("back"), near.until("back"), near.send("three"), far.until("three")]);
    expect([near.heard, far.heard]).toEqual([["back"], ["one", "two", "three"]]);
  });

  test("a close follows what was sent before it, both ends hear of it once, and nothing is sent after it", async () => {
    const [near, accepting] = await open();
    await near.send("first");
    const far = await accepting;
    void near.send("last");
    near.close();
    near.close();
    let left = false;
    await Promise.all([near.until("closed"), far.until("closed")]);
    void near.send("too late").then(() => (left = true));
    await flush();
    expect([near.heard, far.heard]).toEqual([["closed"], ["first", "last", "closed"]]);
    // A message port cannot tell that it has closed.
    expect(left).toBe(_ === "a message port");
  });
});

describe("a byte stream", () => {
  const header = (length: number) => Buffer.from(new Uint32Array([length]).buffer).reverse();
  const framed = (...texts: string[]) =>
    Buffer.concat(texts.flatMap((text) => [header(text.length), Buffer.from(text)]));
  function reading() {
    const stream = new Duplex({ read() {}, write: (_chunk, _encoding, done) => done() });
    return { stream, ...end(streamChannel(stream)) };
  }

  test.each([1, 3, 4, 7, 100])("delivers each packet as soon as it is whole, in reads of %i bytes", async (size) => {
    const { stream, heard } = reading();
    const bytes = framed("one", "", "three", "");
    for (let at = 0; at < bytes.length; at += size) stream.emit("data", bytes.subarray(at, at + size));
    expect(heard).toEqual(["one", "", "three", ""]);
  });

  test.each([
    [LIMITS.bytes, []],
    [LIMITS.bytes + 1, ["closed"]],
  ])("that announces a packet of %i bytes gives %j", async (length, expected) => {
    const { stream, heard } = reading();
    stream.push(header(length));
    await flush();
    expect(heard).toEqual(expected);
  });

  test.each(["error", "end"])("closes at its %s", async (event) => {
    const { stream, heard } = reading();
    stream.emit(event, new Error("The pipe is broken."));
    await flush();
    expect(heard).toEqual(["closed"]);
  });
});

describe("Node's WebSocket", () => {
  test("offers no compression, so that a small message cannot unpack to a huge one", async () => {
    const { url, server } = await webSocketServer();
    end(dialFromNode(url));
    const [, request] = await once(server, "connection");
    expect(request.headers["sec-websocket-extensions"]).toBeUndefined();
  });

  test("closes at a text message", async () => {
    const { url, far } = await webSocketServer();
    const socket = new WebSocket(url);
    await once(socket, "open");
    socket.send("text");
    await (await far).until("closed");
    expect((await far).heard).toEqual(["closed"]);
  });

  test("closes, and does not throw, if the server does not accept it", async () => {
    const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const near = end(dialFromNode(`ws://127.0.0.1:${(server.address() as AddressInfo).port}`));
    await near.until("closed");
    expect(near.heard).toEqual(["closed"]);
  });
});

describe.each([
  ["the page", pagePortChannel],
  ["the window's process", inWindowProcess],
] as const)("an Electron port in %s", (_, open) => {
  test("closes when the other end goes away without a word", async () => {
    const { port1, port2 } = new MessageChannel();
    const near = end(open(port1 as never));
    port2.close();
    await near.until("closed");
    expect(near.heard).toEqual(["closed"]);
  });

  test("closes its port once the other end has said that it is done", async () => {
    const { port1, port2 } = new MessageChannel();
    const near = end(open(port1 as never));
    port2.on("message", () => {}).postMessage(null);
    await once(port2, "close");
    expect(near.heard).toEqual(["closed"]);
  });

  test("sends only the packet's own bytes of a shared buffer, and ignores what arrives after its close", async () => {
    const { port1, port2 } = new MessageChannel();
    const near = end(open(port1 as never));
    void near.send("small");
    const [packet] = await once(port2, "message");
    port2.postMessage(Buffer.from("late"));
    near.close();
    port2.postMessage(null);
    await once(
      port2.on("message", () => {}),
      "close",
    );
    expect([packet.buffer.byteLength, near.heard]).toEqual([5, ["closed"]]);
  });
});

describe("tunnels", () => {
  test("all close when their link ends, and a packet for a closed one is dropped", async () => {
    const posted: TunnelMessage[] = [];
    const tunnels = new Tunnels((message) => posted.push(message));
    const ends = ["one", "two"].map((name) => end(tunnels.open(name)));
    tunnels.endAll();
    tunnels.receive({ tunnel: "one", packet: Uint8Array.of(1) });
    ends[0]!.close();
    await flush();
    expect([ends.map(({ heard }) => heard), posted]).toEqual([[["closed"], ["closed"]], []]);
  });

  test("close if their link refuses a packet", async () => {
    const posted: TunnelMessage[] = [];
    const tunnels = new Tunnels((message) => {
      if (message.packet) throw new Error("The message is too large.");
      posted.push(message);
    });
    const near = end(tunnels.open("one"));
    void near.send("large");
    await flush();
    expect([near.heard, posted]).toEqual([["closed"], [{ tunnel: "one" }]]);
  });
});
