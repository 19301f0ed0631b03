import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { afterAll, beforeAll, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { readOnce } from "../../../machines/client/link/watching.ts";
import { connections } from "../../../machines/protocol/connections.ts";
import { HOST_KEY_NAME, network, type NetworkView } from "../../../machines/protocol/network.ts";
import { MAX_ATTACHMENT_BYTES } from "../../../machines/protocol/prompt.ts";
import { audit } from "../../support/audit.ts";
import { launchBrowser } from "../../support/browser.ts";
import { hand } from "../../support/composing.ts";
import { type Computer, Lan } from "../../support/namespaces.ts";
import { ownerOf } from "../../support/remote.ts";
import { ScratchCa } from "../../support/scratch-ca.ts";
import { buildApp, DAMAGED, launchApp } from "./android.ts";
import { type JavaSockets, startJavaSockets } from "./java-sockets.ts";

let lan: Lan;
let phone: Computer;
let ca: ScratchCa;
let sockets: JavaSockets;
let desk: Host;
let laptop: Host;

type Host = Awaited<ReturnType<typeof startHost>>;
async function startHost(computer: Computer) {
  const box = await computer.sandbox();
  const { id, pin } = await box.json<NetworkView>("network", "on", "lan");
  const owner = await ownerOf(lan, computer, box);
  return { computer, box, id, pin: pin!, owner, at: `${computer.address}:7470` };
}

beforeAll(async () => {
  lan = new Lan();
  ca = new ScratchCa(lan.folder);
  phone = lan.computer();
  [desk, laptop, sockets] = await Promise.all([
    startHost(lan.computer()),
    startHost(lan.computer()),
    startJavaSockets(lan, phone, ca),
    buildApp(),
  ]);
  // A client that pins must still be shown the host's own key.
  await laptop.owner.ask(network, "configure", { certificate: ca.issue(laptop.computer.address) });
});
afterAll(() => lan.close());

/** Opens a socket with Android's classes. `events` fills with what they report. */
async function open(at: string, options: object) {
  const id = crypto.randomUUID();
  const events: Record<string, string>[] = [];
  sockets.listeners.add((event) => event.id === id && events.push(event));
  sockets.methods.open({ id, url: `wss://${at}/link`, timeoutMs: 30_000, maxBytes: 4096, ...options });
  await expect.poll(() => events).not.toEqual([]);
  return { id, events };
}

test("Android's socket opens only for the pinned key, or for a certificate that is trusted for the address", async () => {
  const outcome = async (at: string, options: object) => {
    const { id, events } = await open(at, options);
    sockets.methods.close({ id });
    await expect.poll(() => events.at(-1)?.type).toBe("closed");
    return events[0]!.problem ?? `opened with ${events[0]!.key}`;
  };
  const keyName = HOST_KEY_NAME;
  expect(await outcome(desk.at, { keyName, pin: desk.pin })).toBe(`opened with ${desk.pin}`);
  expect(await outcome(desk.at, { keyName, pin: laptop.pin })).toBe("key-changed");
  expect(await outcome(desk.at, { keyName })).toBe(`opened with ${desk.pin}`);
  expect(await outcome(desk.at, {})).toBe("untrusted");
  expect(await outcome(laptop.at, { keyName, pin: laptop.pin })).toBe(`opened with ${laptop.pin}`);
  expect(await outcome(laptop.at, { keyName, pin: desk.pin })).toBe("key-changed");
  expect(await outcome(laptop.at, {})).toBe("opened with undefined");
  expect(await outcome(`${desk.computer.address}:7479`, { keyName, pin: desk.pin })).toBe("unreachable");

  // This server's certificate is trusted, but only for one of its two addresses.
  const { cert, key } = ca.issue("127.0.0.1");
  const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) });
  const links = new WebSocketServer({ server });
  let requests = 0;
  server.on("upgrade", () => requests++);
  (await phone.listen(7000, "0.0.0.0")).on("connection", (socket) => server.emit("connection", socket));
  expect(await outcome(`${phone.address}:7000`, {})).toBe("untrusted");
  expect(await outcome("127.0.0.1:7000", { keyName, pin: desk.pin })).toBe("key-changed");
  expect(requests).toBe(0);

  const connected = once(links, "connection");
  const { id, events } = await open("127.0.0.1:7000", { maxBytes: 70_000 });
  const [far] = await connected;
  const received: Buffer[] = [];
  far.on("message", (data: Buffer) => received.push(data));
  const sent = [0, 125, 126, 65_535, 65_536, MAX_ATTACHMENT_BYTES].map((size) => randomBytes(size));
  await Promise.all(sent.map((data) => sockets.methods.send({ id, data: data.toString("base64") })));
  await expect.poll(() => sent.map((data, at) => received[at]?.equals(data))).toEqual(sent.map(() => true));
  for (const data of sent.slice(0, 5)) far.send(data);
  far.send(Buffer.from("in "), { fin: false });
  far.ping();
  await once(far, "pong");
  far.send(Buffer.from("pieces"));
  far.send(Buffer.alloc(70_001));
  await expect.poll(() => events.at(-1)?.type).toBe("closed");
  expect(events.slice(1, -1).map(({ data }) => data)).toEqual([
    ...sent.slice(0, 5).map((data) => data.toString("base64")),
    btoa("in pieces"),
  ]);
  await expect(sockets.methods.send({ id, data: "" })).rejects.toThrow("not open");
});

test("the app pairs with two hosts, keeps them apart, follows their addresses and refuses another key", async () => {
  await using browser = await launchBrowser();
  const { tau, device, pressBack } = await launchApp(lan, phone, browser, sockets);
  const { page } = tau;
  const tap = (name: string | RegExp) => tau.button(name).tap();
  const heading = (name: string | RegExp) => page.getByRole("heading", { name }).waitFor();
  const row = ({ at }: Host) => page.getByRole("listitem").filter({ hasText: at });
  const stateOf = ({ owner }: Host) => readOnce(owner, connections);
  const invite = async ({ owner }: Host) => (await owner.ask(connections, "invite", {})).links;
  const stored = () => page.evaluate(() => JSON.stringify(localStorage));
  const saved = ({ id }: Host) => JSON.parse(device.keystore.get(`capacitor-storage_host.${id}`) ?? "null");
  const filesOf = ({ id }: Host) =>
    page.evaluate(async (name) => {
      const result = (request: any) => new Promise<any>((done) => (request.onsuccess = () => done(request.result)));
      if (!(await indexedDB.databases()).some((found) => found.name === name)) return 0;
      return result((await result(indexedDB.open(name))).transaction("files").objectStore("files").count());
    }, `tau.attachments.${id}`);
  const scan = (text: string) => ((device.camera = text), tap("Scan the QR code"));
  const answer = async (host: Host, verdict: "allow" | "deny") => {
    const digits = await page.getByLabel("Pairing digits").filter({ hasText: /\d/ }).textContent();
    const [request] = (await stateOf(host)).requests;
    expect(request).toMatchObject({ digits: digits!.replace(" ", ""), name: "Tau app on Android" });
    await host.owner.ask(connections, verdict, { request: request!.id });
  };
  const showHosts = async () => {
    await tap("More");
    await page.getByRole("menuitem", { name: "Hosts" }).tap();
    await heading("Hosts");
  };
  const openHost = (host: Host) => row(host).getByRole("button").first().tap();
  const thread = tau.list.getByText("hello from the phone");

  // Each code that cannot work says why, and the host hears of none of them.
  await heading("Welcome to Tau");
  await audit(tau, "app welcome");
  await tap("Add a host");
  await scan("OS-PLUG-BARC-0007");
  await tau.says("Tau may not use the camera");
  await scan("WIFI:S:Office;;");
  await tau.says("That QR code is not a pairing link");
  const links = await invite(desk);
  await scan(`${links.find(({ local }) => local)!.url.split("&at=")[0]}`);
  await tau.says("That link works only on the computer itself");
  await scan(links[0]!.url.replace(desk.pin, laptop.pin).split("&at=")[0]!);
  await tau.says("has a different key than expected");
  expect((await stateOf(desk)).requests).toEqual([]);
  await row(laptop).waitFor();
  await audit(tau, "app add a host");

  await scan(links[0]!.url);
  await tau.says("Waiting for approval…");
  await audit(tau, "app pairing");
  await answer(desk, "allow");
  await tau.list.waitFor({ state: "attached" });
  expect(device.search).toBeUndefined();

  await desk.box.send("hello from the phone");
  await thread.tap();
  await tau.composer.fill("a second prompt");
  await tap("Send");
  await tau.shows(/You said: a second prompt/);
  await tau.composer.fill("a draft for the desk");
  await hand(tau, "paste", [{ name: "notes.pdf", mimeType: "application/pdf", buffer: randomBytes(99) }]);
  await expect.poll(() => filesOf(desk)).toBe(1);
  await page.locator("h1 button").tap();
  await page.getByRole("menuitem", { name: "Export as Markdown" }).tap();
  await expect.poll(() => device.files.get(device.shared[0]!)).toContain("a second prompt");

  // The system's back steps out to the list, and from there leaves the app.
  await page.waitForFunction(() => history.state.depth === 1);
  await pressBack();
  await page.waitForFunction(() => history.state.depth === 0);
  await thread.waitFor();
  expect(device.minimised).toBe(0);
  await pressBack();
  await expect.poll(() => device.minimised).toBe(1);

  const textSize = () => page.evaluate(() => getComputedStyle(document.body).fontSize);
  const setFontScale = (scale: number) => {
    device.fontScale = scale;
    return page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
  };
  expect([await textSize(), device.textZoom, device.barStyle]).toEqual(["16px", 1, "DEFAULT"]);
  await setFontScale(2);
  await expect.poll(textSize).toBe("24px");

  // A typed address or a Bonjour record proves nothing, so the owner's yes is not enough.
  await showHosts();
  await tap("Add a host");
  await row(desk).getByText("Paired").waitFor();
  await audit(tau, "app add a host, large text");
  await setFontScale(1);
  await page.getByLabel("Pairing link or address").fill(laptop.computer.address);
  await tap("Pair");
  await tau.button("The digits match").waitFor();
  await answer(laptop, "deny");
  await tau.says("The pairing request was denied.");
  await openHost(laptop);
  await answer(laptop, "allow");
  await audit(tau, "app comparing digits");
  expect(saved(laptop)).toBeNull();
  await tap("The digits match");
  await tau.button("New thread").waitFor();
  expect([await thread.count(), saved(laptop).route.pin]).toEqual([0, laptop.pin]);
  const keys = await page.evaluate(() =>
    Object.keys(localStorage).filter((key) => localStorage[key].includes("for the desk")),
  );
  expect(keys).toEqual([expect.stringContaining(desk.id)]);
  for (const host of [desk, laptop]) expect(await stored()).not.toContain(saved(host).token);

  // The app starts at the host that was open last. A revoked device can ask again.
  await page.reload();
  await tau.button("New thread").waitFor();
  await laptop.owner.ask(connections, "revoke-others", {});
  await heading("This device is no longer paired");
  await audit(tau, "app revoked");
  await tap("Ask to pair");
  await answer(laptop, "allow");
  await tau.button("New thread").waitFor();

  // The desk gets a second address, which the app learns and uses once the first is out of reach.
  desk.computer.wireTo(phone, "vpn0", "10.9.0.1/24", "10.9.0.2/24");
  await desk.owner.ask(network, "configure", {});
  await showHosts();
  await audit(tau, "app hosts");
  await openHost(desk);
  await expect.poll(() => saved(desk).route.places).toContainEqual({ url: "https://10.9.0.1:7470", ca: false });
  await showHosts();
  desk.computer.cut();
  await openHost(desk);
  await thread.tap();
  await expect.poll(() => tau.composer.inputValue()).toContain("a draft for the desk");
  const addresses = async () => (await stateOf(desk)).open.map(({ address }) => address);
  expect(await addresses()).toContain("10.9.0.2");

  // Another computer takes the desk's address. It is sent nothing, and the app says why it cannot connect.
  laptop.computer.ip("address", "add", `${desk.computer.address}/24`, "dev", "eth0");
  phone.ip("route", "add", "unreachable", "10.9.0.1");
  phone.ip("neighbour", "flush", "all");
  await page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
  await tau.says("has a different key, so Tau sent it nothing");
  await audit(tau, "app wrong key in a thread");
  await tau.composer.fill("a prompt that waits");
  await tap("Send");
  await expect.poll(() => tau.composer.inputValue()).toBe("");
  await tau.composer.fill("a draft for the desk");
  device.isLocked = true;
  await page.reload();
  await heading("Your hosts could not be read");
  await audit(tau, "app locked");
  device.isLocked = false;
  device.keystore.set("capacitor-storage_host.third", DAMAGED);
  await tap("Try again");
  await heading("Cannot connect to Tau");
  await tau.says("has a different key, so Tau sent it nothing");
  await audit(tau, "app wrong key");

  await tap("Hosts");
  await row(desk).getByText("1 unsent").waitFor();
  const remove = row(desk).getByRole("button", { name: /^Remove/ });
  await remove.tap();
  await tau.says("This deletes 1 unsent prompt and 1 draft from this device.");
  expect(await page.getByLabel("Text that will be deleted").inputValue()).toBe(
    "a prompt that waits\n\na draft for the desk",
  );
  await audit(tau, "app remove a host");
  await pressBack();
  await remove.tap();
  await tap("Remove");
  await row(laptop).waitFor();
  expect([await row(desk).count(), saved(desk), await filesOf(desk)]).toEqual([0, null, 0]);
  expect(await stored()).not.toContain("for the desk");
  expect(await stored()).toContain(laptop.id);
  expect(tau.faults).toEqual([]);
});
