import { expect, test, vi } from "vitest";
import { connect } from "../../../actors/client/connection.ts";
import { askToPair, type PairOptions } from "../../../actors/client/pair.ts";
import { Authenticator } from "../../../actors/host/access/authenticator.ts";
import { serveConnections } from "../../../actors/host/access/connections.ts";
import { Database } from "../../../actors/host/store/database.ts";
import { Devices, digest } from "../../../actors/host/store/devices.ts";
import { migrate, MIGRATIONS } from "../../../actors/host/store/migrations.ts";
import { realClock } from "../../../actors/system/clock.ts";
import { statusOf } from "../../../machines/client/link/connection.ts";
import type { Peer } from "../../../machines/protocol/actor.ts";
import { connections } from "../../../machines/protocol/connections.ts";
import { type Credential, type Frame, PROTOCOL_VERSION } from "../../../machines/protocol/frames.ts";
import type { Arrival } from "../../../machines/protocol/network.ts";
import { commitmentTo, digitsOf, newNonce } from "../../../machines/protocol/pairing-digits.ts";
import { parsePairingLink } from "../../../machines/protocol/pairing-link.ts";
import type { Channel } from "../../../transports/channel.ts";
import { Link } from "../../../transports/link.ts";
import { memoryChannels } from "../../../transports/memory.ts";
import { flush, ManualClock } from "../../support/manual-clock.ts";

const DAY = 86_400_000;
const [HOST_KEY, RELAY_KEY] = ["h".repeat(43), "r".repeat(43)];
const LOCAL: Arrival = { trust: "loopback", address: "127.0.0.1" };
const LAN: Arrival = { trust: "network", address: "192.0.2.7", pin: HOST_KEY };
const PROXY: Arrival = { trust: "proxy", address: "192.0.2.8" };
const endpoints = [
  { url: "https://desk.example", kind: "proxy", label: "Proxy", ca: true, trusted: true },
  { url: "https://[2001:db8::1]:7470", kind: "ipv6", label: "IPv6", ca: false, trusted: false },
] as const;

const soon = (check: () => unknown) => vi.waitFor(check, { interval: 1, timeout: 20_000 });
const tokenOf = (word: string) => word.padEnd(32, "-");

/** One end of a link, frame by frame. */
function byHand(channel: Channel) {
  const heard: (Frame | { is: "closed" })[] = [];
  const link = new Link(channel, {
    received: (frame) => heard.push(frame),
    closed: () => heard.push({ is: "closed" }),
  });
  const next = async () => {
    await soon(() => expect(heard).not.toEqual([]));
    return heard.shift() as Frame & Record<string, string>;
  };
  return { link, next };
}

async function setUp() {
  const database = new Database(":memory:");
  migrate(database);
  const clock = new ManualClock();
  const authenticator = new Authenticator({ database, clock, logError: () => {} });
  const published: string[] = [];
  const served = await serveConnections(authenticator, {
    identity: () => ({ id: "host-id", name: "Desk & co", pin: HOST_KEY, endpoints: [...endpoints] }),
    loopback: () => "http://127.0.0.1:4000",
    publishToken: (token) => published.push(token),
    revoked: () => {},
  });
  const dial = (arrival: Arrival) => {
    const [near, far] = memoryChannels();
    authenticator.accept(far, arrival, { directory: () => served, closed: () => {} });
    return near;
  };
  /** The access that a hello gets, or why it gets none. */
  const greet = async (credential: Credential, arrival = LOCAL) => {
    const { link, next } = byHand(dial(arrival));
    link.post({ is: "hello", version: PROTOCOL_VERSION, credential });
    const answer = await next();
    link.close();
    await flush();
    return answer.access ?? answer.reason;
  };
  const join = (token: () => string, arrival = LOCAL) => {
    const welcomes: string[] = [];
    const credential = () => ({ token: token() });
    const joined = connect({
      dial: () => dial(arrival),
      credential,
      clock,
      welcomed: ({ access }) => welcomes.push(access),
    });
    return { ...joined, welcomes, status: () => statusOf(joined.actor.getSnapshot()) };
  };
  // A connection for each question, so that no heartbeat runs while days pass.
  const owner: Pick<Peer, "ask"> = {
    async ask(to, type, payload) {
      const { peer, actor } = join(() => authenticator.token);
      try {
        return await peer.ask(to, type, payload);
      } finally {
        actor.stop();
        await flush();
      }
    },
  };
  const requests = () => authenticator.feed.snapshot().requests;
  const ask = (options: Partial<PairOptions> = {}, arrival = LAN) => {
    const shown = Promise.withResolvers<string>();
    const outcome = askToPair({
      dial: () => ({ ...dial(arrival), key: arrival.pin }),
      name: "Laptop",
      clock,
      showDigits: shown.resolve,
      ...options,
    });
    outcome.catch(shown.reject);
    shown.promise.catch(() => {});
    return { digits: shown.promise, outcome };
  };
  const invite = () => owner.ask(connections, "invite", {});
  const paired = async (terms = {}, options: Partial<PairOptions> = {}) => {
    const { digits, outcome } = ask({ code: (await invite()).code, ...options });
    await digits;
    await owner.ask(connections, "allow", { request: requests()[0]!.id, ...terms });
    return outcome;
  };
  return { database, clock, authenticator, published, dial, greet, join, owner, requests, ask, invite, paired };
}

test("both sides see the same digits, and the token is issued only after the owner's approval and is stored as a hash", async () => {
  const { database, authenticator, owner, requests, ask, greet } = await setUp();
  const { code, id } = await owner.ask(connections, "invite", { access: "read", idleDays: 30 });
  const { digits, outcome } = ask({ code, name: " My\u202E\n laptop\u001B ", companion: "Its agents" });
  const shown = await digits;
  expect(requests()).toMatchObject([{ name: "My laptop", digits: shown, bound: true, link: id, address: LAN.address }]);
  expect(authenticator.devices.list()).toEqual([]);

  await owner.ask(connections, "allow", { request: requests()[0]!.id });
  const { token, companionToken, pin } = await outcome;
  expect(pin).toBe(HOST_KEY);
  expect(authenticator.devices.list()).toMatchObject([
    { kind: "paired", access: "read", idleDays: 30 },
    { kind: "companion", name: "Its agents", access: "read" },
  ]);
  const stored = JSON.stringify(database.all("SELECT * FROM devices"));
  expect([stored.includes(token), stored.includes(companionToken!), stored.includes(digest(token))]).toEqual([
    false,
    false,
    true,
  ]);
  await owner.ask(connections, "revoke", { device: authenticator.devices.list()[1]!.id });
  expect([await greet({ token }, LAN), await greet({ token: companionToken! }, LAN)]).toEqual(["read", "signed-out"]);
  await expect(ask({ code }).outcome).rejects.toThrow("has been used or has expired");
});

test("a request that is denied, withdrawn or expired gets no token, and cannot be allowed afterwards", async () => {
  const { clock, authenticator, owner, requests, ask, invite } = await setUp();
  const leaving = new AbortController();
  const endings: [string, (request: string) => unknown][] = [
    ["denied", (request) => owner.ask(connections, "deny", { request })],
    ["cancelled", () => leaving.abort()],
    ["within two minutes", () => clock.advance(120_000)],
  ];
  for (const [said, end] of endings) {
    const { digits, outcome } = ask({ signal: said === "cancelled" ? leaving.signal : undefined });
    await digits;
    const request = requests()[0]!.id;
    await end(request);
    await expect(outcome).rejects.toThrow(said);
    await soon(() => expect(requests()).toEqual([]));
    await expect(owner.ask(connections, "allow", { request })).rejects.toThrow("already answered or cancelled");
  }
  const { code } = await invite();
  clock.advance(600_000);
  await expect(ask({ code }).outcome).rejects.toThrow("has expired");
  expect(authenticator.devices.list()).toEqual([]);
});

test("requests without a pairing link are rate-limited, and never block one that has a link", async () => {
  const { clock, requests, ask, invite } = await setUp();
  const tryFrom = async (address: string) => {
    const leaving = new AbortController();
    const result = await ask({ signal: leaving.signal }, { ...LAN, address }).digits.then(
      () => "shown",
      ({ code }) => code,
    );
    leaving.abort();
    await soon(() => expect(requests()).toEqual([]));
    return result;
  };
  const results = [];
  for (const address of "aaaaaabcdefghijklmnopq") results.push(await tryFrom(address));
  expect(results).toEqual([...Array(5).fill("shown"), "busy", ...Array(15).fill("shown"), "busy"]);

  const { code } = await invite();
  await expect(ask({ code }).digits).resolves.toMatch(/^\d{6}$/);
  clock.advance(600_000);
  for (const address of "abc") await ask({}, { ...LAN, address }).digits;
  await expect(ask({}, { ...LAN, address: "d" }).outcome).rejects.toThrow("too many pairing requests");
});

test("a relay that forwards every frame under its own key makes the two screens show different digits", async () => {
  const { dial, requests, ask } = await setUp();
  for (const bound of [true, false]) {
    const [near, far] = memoryChannels();
    const seen: string[] = [];
    const passTo = (other: () => Link) => ({
      received(frame: Frame) {
        if ("nonce" in frame) seen.unshift(frame.nonce);
        // It may also claim that the device saw no key.
        other().post(frame.is === "pair-nonce" ? { ...frame, bound } : frame);
      },
      closed: () => {},
    });
    const toDevice: Link = new Link(
      far,
      passTo(() => toHost),
    );
    const toHost: Link = new Link(
      dial(LAN),
      passTo(() => toDevice),
    );
    const onDevice = await ask({ dial: () => ({ ...near, key: RELAY_KEY }) }).digits;
    expect(onDevice).toBe(await digitsOf(seen[0]!, seen[1]!, RELAY_KEY));
    expect(requests().at(-1)!.digits).toBe(await digitsOf(seen[0]!, seen[1]!, bound ? HOST_KEY : undefined));
  }
  const underEachKey = [HOST_KEY, RELAY_KEY, undefined].map((key) => digitsOf("a", "b", key));
  expect(new Set(await Promise.all(underEachKey)).size).toBe(3);
});

test("a relay cannot choose the device's digits: a nonce picked after seeing the device's is refused before digits are shown", async () => {
  const { ask } = await setUp();
  const [near, far] = memoryChannels();
  const relay = byHand(far);
  const showDigits = vi.fn<() => void>();
  const { outcome } = ask({ dial: () => ({ ...near, key: RELAY_KEY }), showDigits });
  expect(await relay.next()).toEqual({ is: "pair", version: PROTOCOL_VERSION, name: "Laptop" });
  relay.link.post({ is: "pair-commitment", commitment: await commitmentTo(newNonce()) });
  const { nonce } = await relay.next();
  // Two digits stand for six, which would take a million tries.
  let ground = newNonce();
  while (!(await digitsOf(ground, nonce!, RELAY_KEY)).startsWith("42")) ground = newNonce();
  relay.link.post({ is: "pair-reveal", nonce: ground });
  await expect(outcome).rejects.toThrow("could not be verified");
  expect(showDigits).not.toHaveBeenCalled();
});

test("a relay cannot choose the host's digits: it learns them no earlier than the owner, and gets one try for each link", async () => {
  const { dial, requests, invite } = await setUp();
  const { code } = await invite();
  const relay = byHand(dial(LAN));
  relay.link.post({ is: "pair", version: PROTOCOL_VERSION, name: "Laptop", code });
  const committed = await relay.next();
  expect(Object.keys(committed)).toEqual(["is", "commitment"]);
  relay.link.post({ is: "pair-nonce", nonce: newNonce(), bound: true });
  expect(await commitmentTo((await relay.next()).nonce!)).toBe(committed.commitment);
  expect(requests()).toHaveLength(1);

  relay.link.post({ is: "pair-nonce", nonce: newNonce(), bound: true });
  expect([await relay.next(), requests()]).toEqual([{ is: "closed" }, []]);
  const again = byHand(dial(LAN));
  again.link.post({ is: "pair", version: PROTOCOL_VERSION, name: "Laptop", code });
  expect(await again.next()).toEqual({ is: "pair-refused", reason: "bad-link" });
});

test("a connection that waits to pair can neither allow itself nor sign in", async () => {
  const { dial, authenticator, requests } = await setUp();
  const attempts: ((request: string) => Frame)[] = [
    (request) => ({ is: "ask", id: "1", to: "connections", type: "allow", payload: { request } }),
    () => ({ is: "hello", version: PROTOCOL_VERSION, credential: { token: authenticator.token } }),
  ];
  for (const attempt of attempts) {
    const { link, next } = byHand(dial(LOCAL));
    link.post({ is: "pair", version: PROTOCOL_VERSION, name: "Eager" });
    await next();
    link.post({ is: "pair-nonce", nonce: newNonce(), bound: false });
    await next();
    link.post(attempt(requests()[0]!.id));
    expect([await next(), requests(), authenticator.devices.list()]).toEqual([{ is: "closed" }, [], []]);
  }
});

test("the owner has owner access only on loopback, and a paired device never has it", async () => {
  const { authenticator, greet, paired, owner } = await setUp();
  const { token, device } = await paired();
  const signIn = { code: authenticator.devices.issueCode(), token: tokenOf("browser"), name: "Browser" };
  const everywhere = async (credential: Credential) => [
    await greet(credential, LAN),
    await greet(credential, PROXY),
    await greet(credential, LOCAL),
  ];
  const ownerAtHome = ["signed-out", "signed-out", "owner"];
  expect(await everywhere({ token: authenticator.token })).toEqual(ownerAtHome);
  expect(await everywhere({ token, signIn })).toEqual(["write", "write", "owner"]);
  expect(await everywhere({ token: signIn.token })).toEqual(ownerAtHome);
  expect(await greet({ token, signIn: { ...signIn, code: authenticator.devices.issueCode(), token } })).toBe("write");
  expect(await everywhere({ token })).toEqual(["write", "write", "write"]);
  await expect(owner.ask(connections, "change", { device, access: "owner" as never })).rejects.toThrow(
    "Invalid change",
  );
});

test("a sign-in code admits one browser within a day, and that browser can repeat its hello", async () => {
  const { database, clock, authenticator, greet } = await setUp();
  const [code, late] = [authenticator.devices.issueCode(), authenticator.devices.issueCode()];
  const hello = (word: string, given: string) =>
    greet({ token: tokenOf(word), signIn: { code: given, token: tokenOf(word), name: word } });
  expect([await hello("first", code), await hello("first", code), await hello("second", code)]).toEqual([
    "owner",
    "owner",
    "signed-out",
  ]);
  expect(JSON.stringify(database.all("SELECT * FROM sign_in_codes"))).not.toContain(late);
  expect(
    await greet({
      token: tokenOf("first"),
      signIn: { code: authenticator.devices.issueCode(), token: tokenOf("new"), name: "x" },
    }),
  ).toBe("owner");
  clock.advance(DAY);
  expect(await hello("third", late)).toBe("signed-out");
  expect(authenticator.devices.list().map(({ name }) => name)).toEqual(["first"]);
});

test("a browser that signed in before devices had names still has owner access", () => {
  const database = new Database(":memory:");
  migrate(database, MIGRATIONS.slice(0, 3));
  database.run("INSERT INTO devices VALUES (?, 1)", digest(tokenOf("earlier")));
  migrate(database);
  expect(new Devices(database, realClock).withToken(tokenOf("earlier"))).toMatchObject({ access: "owner" });
});

test("a token expires after its number of unused days, and each use restarts the count", async () => {
  const { clock, greet, paired } = await setUp();
  const [month, usual, never] = [await paired({ idleDays: 30 }), await paired(), await paired({ idleDays: null })];
  const after = async (days: number) => {
    clock.advance(days * DAY);
    return [await greet(month), await greet(usual), await greet(never)].join();
  };
  expect([await after(29), await after(29), await after(30), await after(90)]).toEqual([
    "write,write,write",
    "write,write,write",
    "signed-out,write,write",
    "signed-out,signed-out,write",
  ]);
});

test("changing a preset, revoking a device and replacing the host token each close the affected connections at once", async () => {
  const { clock, authenticator, published, greet, join, owner, paired } = await setUp();
  const [phone, other] = [await paired(), await paired()];
  const [client, bystander] = [join(() => phone.token, LAN), join(() => other.token, LAN)];
  const open = () => authenticator.feed.snapshot().open.map(({ device }) => device);
  const redial = async () => (await flush(), clock.advance(100), flush());
  await flush();
  await owner.ask(connections, "change", { device: phone.device, name: "Phone", idleDays: 365 });
  await owner.ask(connections, "change", { device: phone.device, access: "read" });
  expect(open()).toEqual([other.device]);
  await redial();
  expect(client.welcomes).toEqual(["write", "read"]);
  await owner.ask(connections, "revoke", { device: phone.device });
  expect(open()).toEqual([other.device]);
  await redial();
  expect(client.status()).toBe("signed-out");

  const [old, code] = [authenticator.token, authenticator.devices.issueCode()];
  const holder = join(() => old);
  await flush();
  expect(holder.status()).toBe("online");
  await owner.ask(connections, "rotate-token", {});
  await soon(() => expect(open()).toEqual([other.device]));
  const signIn = { code, token: tokenOf("late"), name: "Late" };
  expect([await greet({ token: old, signIn }), await greet({ token: published[0]! })]).toEqual(["signed-out", "owner"]);
  await redial();
  expect(bystander.welcomes).toEqual(["write"]);
  expect([await owner.ask(connections, "revoke-others", {}), open()]).toEqual([1, []]);
});

test("a device that cannot be stored gets no token, and both sides are told why", async () => {
  const { database, authenticator, owner, requests, ask } = await setUp();
  database.exec(
    "CREATE TRIGGER full BEFORE INSERT ON devices WHEN new.kind = 'companion' BEGIN SELECT raise(FAIL, 'disk is full'); END",
  );
  const { digits, outcome } = ask({ companion: "Agents" });
  await digits;
  await expect(owner.ask(connections, "allow", { request: requests()[0]!.id })).rejects.toThrow("disk is full");
  await expect(outcome).rejects.toThrow("could not save this device");
  expect(authenticator.devices.list()).toEqual([]);
});

test("a pairing link has the host's name, key and addresses, and only the link for this computer includes loopback", async () => {
  const { code, links } = await (await setUp()).invite();
  const [proxy, own] = endpoints.map(({ url, ca }) => ({ url, ca }));
  const host = { code, host: "host-id", name: "Desk & co", pin: HOST_KEY };
  expect(links.map(({ url }) => parsePairingLink(` ${url}\r\n`))).toEqual([
    { ...host, addresses: [proxy, own] },
    { ...host, addresses: [own, proxy] },
    { ...host, addresses: [{ url: "http://127.0.0.1:4000", ca: false }, proxy, own] },
  ]);
  for (const text of ["", "desk.example", "https://desk.example/#code", "file:///#pair=a&host=b"])
    expect(() => parsePairingLink(text)).toThrow("pairing link is incomplete");
});
