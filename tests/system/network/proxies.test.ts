import { join } from "node:path";
import { expect, test } from "vitest";
import { askToPair } from "../../../actors/client/pair.ts";
import { realClock as clock } from "../../../actors/system/clock.ts";
import { readOnce } from "../../../machines/client/link/watching.ts";
import { connections } from "../../../machines/protocol/connections.ts";
import { network, type NetworkView } from "../../../machines/protocol/network.ts";
import { hostPart, installKit, resultOf, use } from "../../support/kits.ts";
import { Lan } from "../../support/namespaces.ts";
import { caddy } from "../../support/programs.ts";
import { hostFileOf, ownerOf, signIn } from "../../support/remote.ts";
import { ScratchCa } from "../../support/scratch-ca.ts";
import { standInForTailscale, TAILNET_NAME } from "./tailscale-stand-in.ts";
import { ANY_CERTIFICATE, asBrowser, fetchAt, listening, pageChannel } from "./visiting.ts";

const TUNNEL = `tool("publish", ({ input: { url } }) =>
  host.peer.ask(api.services, "publish-endpoints", { endpoints: [{ url, label: "Tunnel" }] }))`;

test("the host is reachable through Tailscale, the user's proxy and a kit's tunnel, each only while it is registered", async () => {
  await using lan = new Lan();
  const [desk, phone, neighbour] = [lan.computer(), lan.computer(), lan.computer()];
  const box = await desk.sandbox();
  const tailscale = standInForTailscale(box);
  await installKit(box, "tunnel", { "host.ts": hostPart(TUNNEL) }, { permissions: ["tools", "network"] });
  const owner = await ownerOf(lan, desk, box);
  const look = () => owner.ask(network, "configure", {});
  const labels = ({ endpoints }: NetworkView) => endpoints.map(({ label, url }) => `${label} ${url}`);

  // Tailscale's addresses are bound once they are there, and are closed to the local network.
  expect((await box.attempt("network", "on", "tailscale")).stderr).toContain("Tailscale is not connected");
  desk.wireTo(phone, "tailscale0", "100.100.0.1/10", "100.100.0.2/10");
  await expect
    .poll(async () => labels(await look()))
    .toEqual([`MagicDNS https://${TAILNET_NAME}:7470`, "Tailscale https://100.100.0.1:7470"]);
  expect(listening(desk)).toEqual(["100.100.0.1:7470", "127.0.0.1:7471"]);
  const direct = async (from: typeof phone) =>
    fetchAt(await from.tunnelTo("https://100.100.0.1:7470"), { tls: ANY_CERTIFICATE });
  expect((await direct(phone)).status).toBe(200);
  (await neighbour.connect(7470, "100.100.0.1")).destroy();
  await expect(direct(neighbour)).rejects.toMatchObject({ code: "ECONNRESET" });

  // A real Caddy is the user's proxy, and stands in for Serve, the kit's tunnel, and a proxy at the wrong port.
  const ca = new ScratchCa(lan.folder);
  const { port, token: hostToken } = hostFileOf(box);
  const sites = {
    "own.test": "127.0.0.1:7471",
    "tunnel.test": "127.0.0.1:7471",
    [TAILNET_NAME]: "127.0.0.1:7471 {\nheader_up Tailscale-User-Login dev@example.test\n}",
    "wrong.test": `127.0.0.1:${port} {\nheader_up Host {upstream_hostport}\n}`,
  };
  const { cert, key } = ca.issue(...Object.keys(sites));
  const blocks = Object.entries(sites).map(([name, to]) => `${name} {\ntls ${cert} ${key}\nreverse_proxy ${to}\n}`);
  box.write(join(box.project, "Caddyfile"), ["{\nadmin off\nauto_https off\n}", ...blocks].join("\n"));
  box.spawn(caddy(), ["run"]);
  await expect.poll(() => listening(desk)).toContain("*:443");
  const tunnel = await phone.tunnelTo(`https://${desk.address}`);
  const statusAt = async (host: string, headers = {}) =>
    (await fetchAt(tunnel, { tls: asBrowser(ca, host), headers: { host, ...headers } })).status;
  const statuses = () => Promise.all(Object.keys(sites).map((name) => statusAt(name)));
  expect(await statuses()).toEqual([403, 403, 403, 403]);

  tailscale.serve(7471);
  await box.tau("network", "set", "--proxy", "https://own.test/");
  expect(await resultOf(box, use("publish", { url: "http://tunnel.test" }))).toContain("https:// and a host name");
  expect(await resultOf(box, use("publish", { url: "https://tunnel.test" }))).toBe("http://127.0.0.1:7471");
  expect(await statuses()).toEqual([200, 200, 200, 403]);
  expect(await statusAt("own.test", { origin: "https://other.test" })).toBe(403);
  const proxied = [
    `Tailscale Serve https://${TAILNET_NAME}`,
    "Your proxy https://own.test",
    "Tunnel https://tunnel.test",
  ];
  expect(labels(await look()).slice(0, 3)).toEqual(proxied);
  const { links } = await owner.ask(connections, "invite", {});
  expect(links[0]!.url).toMatch(/^https:\/\/desk\..*&ca=https:\/\/own\.test&ca=https:\/\/tunnel\.test/);

  // What comes through a proxy is not from this machine. Only Serve can name a user.
  const dialAt = (name: string) => () =>
    pageChannel(tunnel, `https://${name}`, ca, { "Tailscale-User-Login": "made-up", "X-Forwarded-For": "10.0.0.1" });
  expect((await signIn(lan, dialAt("own.test"), hostToken)).actor.getSnapshot().value).toBe("signedOut");
  const shown = Promise.withResolvers<string>();
  const granted = askToPair({ dial: dialAt("own.test"), name: "Phone", showDigits: shown.resolve, clock });
  await box.tau("pair", "allow", await shown.promise);
  for (const name of ["own.test", TAILNET_NAME]) await signIn(lan, dialAt(name), (await granted).token);
  const { open } = await readOnce(owner, connections);
  expect(open.filter(({ trust }) => trust === "proxy").map(({ address, user }) => [address, user])).toEqual([
    [phone.address, undefined],
    [phone.address, "dev@example.test"],
  ]);

  tailscale.stopAnswering();
  expect(labels(await look()).slice(0, 3)).toEqual(proxied);
  tailscale.reset();
  await look();
  expect(await statuses()).toEqual([200, 200, 403, 403]);

  // The kit holds the proxy listener for as long as it runs.
  await box.tau("network", "off");
  expect(await statuses()).toEqual([403, 200, 403, 403]);
  await box.tau("kit", "off", "test.tunnel");
  await expect.poll(() => listening(desk)).toEqual(["*:443"]);
});
