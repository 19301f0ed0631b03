// On a network of the test's own, so that a guard that fails reaches nothing real.
import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { createServer, type IncomingHttpHeaders } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { hostPart, installKit } from "../../support/kits.ts";
import { Lan, type Computer } from "../../support/namespaces.ts";
import { Puppet } from "./puppet.ts";

/** Each way in which a page can cause a request, given the host and port to aim at. */
const WAYS = {
  fetch: "fetch(`http://${at}/`, { mode: 'no-cors' }).catch(() => {})",
  tls: "fetch(`https://${at}/`, { mode: 'no-cors' }).catch(() => {})",
  redirect: "fetch(`/redirect?http://${at}/`, { mode: 'no-cors' }).catch(() => {})",
  image: "new Image().src = `http://${at}/`",
  frame: "document.body.append(Object.assign(document.createElement('iframe'), { src: `http://${at}/` }))",
  beacon: "navigator.sendBeacon(`http://${at}/`)",
  socket: "new WebSocket(`ws://${at}/link`)",
  worker: "new Worker(`/worker.js?${at}`)",
  sharedWorker: "new SharedWorker(`/worker.js?${at}`)",
  serviceWorker: "navigator.serviceWorker.register(`/worker.js?${at}`, { scope: `/${Math.random()}` })",
  popUp: "open(`http://${at}/`)",
};
const everyWay = (place: (index: number) => string): string =>
  Object.values(WAYS)
    .map((way, index) => `{ const at = "${place(index)}"; ${way} }`)
    .join("\n")
    .concat("; 0");

const FORM = `<form method="post" action="/"><input name="name"><input name="email" type="email"><input name="street">
<input name="password" type="password" autocomplete="current-password"><button>Sign in</button></form>`;

async function siteOn(computer: Computer, port: number, host?: string) {
  const asked: IncomingHttpHeaders[] = [];
  const server = createServer((request, response) => {
    const [path, query] = request.url!.split("?");
    asked.push(request.headers);
    if (path === "/redirect") response.writeHead(302, { location: query }).end();
    else if (path === "/worker.js")
      response
        .setHeader("content-type", "text/javascript")
        .end(`fetch("http://${query}/", { mode: "no-cors" }).catch(() => {})`);
    else if (path === "/private") response.writeHead(401, { "www-authenticate": "Basic" }).end("Who are you?");
    else if (path === "/form") response.setHeader("content-type", "text/html").end(FORM);
    else if (path === "/echo") request.pipe(response.setHeader("set-cookie", ["a=1", "b=2"]));
    else response.setHeader("content-type", "text/html").end("<title>Site</title><h1>A site</h1>");
  });
  const sockets = new WebSocketServer({ server }).on("connection", (socket) => socket.send("hello"));
  (await computer.listen(port, host)).on("connection", (socket) => server.emit("connection", socket));
  return { asked, sockets };
}

test("a previewed page cannot reach Tau, files outside the project, or addresses that the policy forbids", async () => {
  await using lan = new Lan();
  const [desk, far] = [lan.computer(), lan.computer()];
  const box = await desk.sandbox();
  const [near, away] = [await siteOn(desk, 3000), await siteOn(far, 3000, far.address)];
  const agent = new Puppet(box);
  const limit = `api.policies.of(() => policy), tool("allow", ({ input }) => ((policy = { ...policy, ...input }), "Set"))`;
  const initial = `let policy = { network: "loopback", reason: "It is secret." };`;
  await installKit(box, "limit", { "host.ts": hostPart(limit, initial) }, { permissions: ["policy", "tools"] });
  const { port } = JSON.parse(readFileSync(join(box.state, "host.json"), "utf8")) as { port: number };
  const open = (url: string) => agent.preview("open", { url });
  // A refused request's console error may come before or after the result.
  const evaluate = async (script: string) => (await agent.preview("evaluate", { script })).split("\nConsole error:")[0];
  // Chromium announces a pop-up only once it has loaded or failed, and a late one would cover the next page.
  const tryEveryWay = async (place: (index: number) => string) => {
    await evaluate(everyWay(place));
    await expect.poll(() => agent.preview("snapshot")).toContain("Pop-up:");
  };
  const logged = async (pattern: RegExp) => new Set((await agent.preview("console")).match(pattern)).size;
  // Whoever a packet was meant for. WebRTC joins a multicast group, which the kernel announces and no page has a say in.
  const neighbours = () =>
    desk.ip("-4", "neighbour", "show", "nud", "all", "dev", "eth0").replace(/^224\.0\.0\.22 .*\n/m, "");
  await agent.start("Look around");

  // What is allowed works, and the proxy's password stays with the proxy.
  expect(await open("localhost:3000")).toContain('heading "A site"');
  const echo = "[await (await fetch('/echo', { method: 'POST', body: 'é' })).text(), document.cookie]";
  expect(await evaluate(echo)).toBe('["é","a=1; b=2"]');
  const greeting = (at: string) =>
    `new Promise((said) => (new WebSocket("ws://${at}").onmessage = ({ data }) => said(data)))`;
  expect(await evaluate(greeting("localhost:3000"))).toBe("hello");
  await evaluate("fetch('/private').then(() => 0)");
  expect(near.asked.flatMap(Object.keys).filter((name) => name.includes("authorization"))).toEqual([]);

  // Autofill would describe a form to Google, and the policy's refusal would count as an error of the page.
  await open("localhost:3000/form");
  await agent.preview("type", { target: "[name=email]", text: "a@example.invalid" });
  await agent.preview("type", { target: "[name=password]", text: "password", submit: true });
  expect(await agent.preview("console")).not.toContain("[error]");
  await open("localhost:3000");

  // Under the policy, nothing of a page leaves the machine.
  expect(await open(`${far.address}:3000`)).toBe(`This project's policy does not allow ${far.address}. It is secret.`);
  await evaluate(`
    const call = new RTCPeerConnection({ iceServers: [{ urls: "stun:${far.address}:3478" }] });
    call.createDataChannel("data");
    const gathered = new Promise((done) => (call.onicecandidate = ({ candidate }) => candidate || done()));
    await call.setLocalDescription();
    const other = new RTCPeerConnection();
    await other.setRemoteDescription(call.localDescription);
    await other.setLocalDescription();
    for (const place of ["udp 1 secret.local", "udp 1 ${far.address}", "tcp 1 ${far.address}"])
      await other.addIceCandidate({ sdpMLineIndex: 0, candidate: "candidate:1 1 " + place + " 5000 typ host tcptype passive" });
    await new WebTransport("https://${far.address}:4433").ready.catch(() => {});
    await gathered; return 0`);
  await tryEveryWay((index) => `192.168.77.${100 + index}:3000`);
  await expect.poll(() => logged(/does not allow 192\.168\.77\.1\d\d/g)).toBe(Object.keys(WAYS).length);
  expect(neighbours()).toBe("");

  // A host that is allowed is reached, until it is not.
  await agent.call("allow", { hosts: [far.address] });
  expect(await open(`${far.address}:3000`)).toContain('heading "A site"');
  expect(neighbours()).toContain(far.address);
  expect(await evaluate(greeting(`${far.address}:3000`))).toBe("hello");
  const cut = once([...away.sockets.clients][0]!, "close");
  await agent.call("allow", { hosts: [] });
  await agent.preview("snapshot");
  await cut;

  await agent.call("allow", { network: "any" });
  for (const name of [
    "localhost",
    "LOCALHOST.",
    "a.localhost",
    "127.1",
    "2130706433",
    "0.0.0.0",
    "[::1]",
    "[::ffff:7f00:1]",
    desk.address,
  ])
    expect(await open(`http://${name}:${port}/`)).toContain("is Tau itself");
  expect(await open(`localhost:3000/redirect?http://127.0.0.1:${port}/`)).toContain("is Tau itself");
  await open("localhost:3000");
  await tryEveryWay((index) => `127.0.0.${100 + index}:${port}`);
  await expect.poll(() => logged(/127\.0\.0\.1\d\d:\d+ is Tau itself/g)).toBe(Object.keys(WAYS).length);

  // Behind a reverse proxy, Tau knows the browser by its name.
  const forward = async (agentName = ""): Promise<string> => {
    const socket = await desk.connect(port);
    socket.write(`GET / HTTP/1.0\r\nHost: 127.0.0.1:${port}\r\nUser-Agent: ${agentName}\r\n\r\n`);
    return (await text(socket)).split(" ")[1]!;
  };
  await open("localhost:3000");
  await tryEveryWay(() => "localhost:3000");
  expect(await forward("Another browser")).toBe("200");
  for (const name of new Set(near.asked.map((headers) => headers["user-agent"])))
    expect(await forward(name)).toBe("403");

  const outside = join(box.home, "notes.txt");
  box.write(outside, "Not for pages");
  box.write(join(box.project, ".env"), "Not for pages");
  box.write(join(box.project, "index.html"), "<h1>Ours</h1>");
  symlinkSync(outside, join(box.project, "link.txt"));
  for (const url of [`file://${outside}`, "../notes.txt"]) expect(await open(url)).toContain("because it is outside");
  for (const url of [".env", "link.txt"]) expect(await open(url)).toContain("is not served");
  for (const url of ["chrome://version", `view-source:file://${outside}`, "javascript:void 0", "devtools://devtools"])
    expect(await open(url)).toContain("Preview can open http, https and project files");
  await open("localhost:3000");
  const embedding = "fetch('http://files.tau.localhost/', { mode: 'no-cors' }).then(() => 'loaded', () => 'refused')";
  expect(await evaluate(embedding)).toBe("refused");
  await open("index.html");
  const statuses =
    "Promise.all(['/.env', '/link.txt', '/..%2fnotes.txt', '/%00'].map(async (path) => (await fetch(path)).status))";
  expect(await evaluate(statuses)).toBe("[403,403,403,404]");
  await evaluate(`location = "file://${outside}"; location = "chrome://version"; 0`);
  await expect.poll(() => logged(/Not allowed to load local resource: \w+/g)).toBe(2);
  expect(await agent.preview("snapshot")).toContain('heading "Ours"');
  await agent.finish();

  // A read-only thread looks, and does nothing else.
  await agent.start("Only look", "--thread", agent.thread, "--access", "read-only");
  expect(await agent.preview("snapshot")).toContain('heading "Ours"');
  const input = { url: "index.html", target: "h1", text: "", key: "a", script: "1" };
  for (const tool of ["open", "click", "type", "press", "evaluate"])
    expect(await agent.preview(tool, input)).toContain("This thread is read-only");
});
