import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readFileSync, renameSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { dial } from "../../../actors/client/dial.ts";
import { readOnce } from "../../../machines/client/link/watching.ts";
import { connections } from "../../../machines/protocol/connections.ts";
import { network, type NetworkView } from "../../../machines/protocol/network.ts";
import { Lan } from "../../support/namespaces.ts";
import { hostFileOf, ownerOf, pairAt } from "../../support/remote.ts";
import { ScratchCa } from "../../support/scratch-ca.ts";
import { ANY_CERTIFICATE, asBrowser, certificateAt, fetchAt, listening, visit } from "./visiting.ts";

test("the host listens beyond loopback only when configured to, with TLS, and grants no owner access there", async () => {
  await using lan = new Lan();
  const [desk, laptop] = [lan.computer(), lan.computer()];
  const box = await desk.sandbox();
  const origin = `https://${desk.address}:7470`;
  expect(await box.json("network", "status")).toMatchObject({ listeners: [], endpoints: [] });
  expect([listening(desk), desk.run("ss", "-lunH")]).toEqual([[], ""]);

  // A taken port is named, and used once it is free.
  const squatter = await desk.listen(7470, "::");
  expect(await box.attempt("network", "on", "lan", "--no-announce")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Port 7470 is in use by another program"),
  });
  await once(squatter.close(), "close");
  const view = await box.json<NetworkView>("network", "status");
  const pin = view.pin!;
  expect(view.endpoints).toEqual([{ url: origin, kind: "lan", label: "Local network", ca: false, trusted: false }]);
  expect(listening(desk)).toEqual(["*:7470"]);
  expect(statSync(join(box.state, "host-key.pem")).mode & 0o777).toBe(0o600);

  const tunnel = await laptop.tunnelTo(origin);
  const tls = ANY_CERTIFICATE;
  expect(await certificateAt(tunnel, tls)).toBe(view.certificate!.fingerprint);
  expect(await fetchAt(tunnel, { tls })).toMatchObject({ status: 200, body: expect.stringContaining("<title>Tau") });
  await expect(fetchAt(tunnel, {})).rejects.toMatchObject({ code: "ECONNRESET" });
  await expect(certificateAt(tunnel, { ...tls, maxVersion: "TLSv1.2" })).rejects.toThrow("protocol version");
  expect((await fetchAt(tunnel, { tls, headers: { origin: "https://other.test" } })).status).toBe(403);

  // `/mcp` and the owner's token are the loopback listener's alone, even for a client on the same machine.
  const owner = await ownerOf(lan, desk, box);
  const { port, token: hostToken } = hostFileOf(box);
  const mcp = { path: "/mcp", method: "POST", headers: { host: `127.0.0.1:${port}` } };
  const [loopback, fromDesk] = [await desk.tunnelTo(view.loopback), await desk.tunnelTo("https://127.0.0.1:7470")];
  expect([(await fetchAt(loopback, mcp)).status, (await fetchAt(fromDesk, { ...mcp, tls })).status]).toEqual([
    401, 405,
  ]);
  for (const way of [tunnel, fromDesk]) expect((await visit(lan, way, { pin }, hostToken)).isIn()).toBe(false);

  const { token, digits, request } = await pairAt(owner, tunnel, { pin });
  expect(request).toMatchObject({ digits, bound: true, trust: "network", address: laptop.address });
  const device = await visit(lan, tunnel, { pin }, token);
  expect(await device.peer.ask(network, "identity", {})).toMatchObject({ pin, endpoints: view.endpoints });
  for (const attempt of [
    () => device.peer.ask(network, "configure", { port: 7000 }),
    () => device.peer.ask(connections, "invite", {}),
    () => readOnce(device.peer, network),
  ])
    await expect(attempt()).rejects.toMatchObject({ code: "forbidden" });

  const mistaken = dial(tunnel, { pin: "A".repeat(43) });
  await new Promise<void>((closed) => mistaken.listen({ received: () => {}, closed }));
  expect(mistaken.problem?.kind).toBe("key-changed");

  // The settings and the key outlast the host. Switching off closes what is open, and unpairs nobody.
  await box.tau("quit");
  await expect.poll(device.isIn).toBe(false);
  await box.tau("threads");
  await expect.poll(device.isIn).toBe(true);
  await box.tau("network", "off");
  await expect.poll(device.isIn).toBe(false);
  expect(listening(desk)).toEqual([]);
  await box.tau("network", "on", "lan", "--port", "7000");
  expect((await visit(lan, await laptop.tunnelTo(`https://${desk.address}:7000`), { pin }, token)).isIn()).toBe(true);

  // An IPv6 address that arrives later is listed, and reaches the same listener.
  desk.ip("address", "add", "2001:db8::1/64", "dev", "eth0", "nodad");
  laptop.ip("address", "add", "2001:db8::2/64", "dev", "eth0", "nodad");
  const url = "https://[2001:db8::1]:7000";
  await expect
    .poll(async () => (await box.json<NetworkView>("network", "status")).endpoints)
    .toContainEqual(expect.objectContaining({ url, kind: "ipv6" }));
  const overIpv6 = await pairAt(await ownerOf(lan, desk, box), await laptop.tunnelTo(url), { pin });
  expect(overIpv6.request).toMatchObject({ trust: "network", address: "2001:db8::2" });
});

test("the user's certificate is reloaded when it is renewed, and the pinned key does not change", async () => {
  await using lan = new Lan();
  const [desk, laptop] = [lan.computer(), lan.computer()];
  const box = await desk.sandbox();
  const ca = new ScratchCa(lan.folder);
  const issue = () => {
    const files = ca.issue("tau.test");
    return { ...files, sha: new X509Certificate(readFileSync(files.cert)).fingerprint256 };
  };
  const [first, second, third, fourth] = [issue(), issue(), issue(), issue()];
  const { pin, certificate: selfSigned } = await box.json<NetworkView>("network", "on", "lan", "--no-announce");
  const owner = await ownerOf(lan, desk, box);
  const tunnel = await laptop.tunnelTo(`https://${desk.address}:7470`);
  const shown = () => certificateAt(tunnel, asBrowser(ca, "tau.test"));
  const problems = async () => (await readOnce(owner, network)).problems;
  const { token } = await pairAt(owner, tunnel, { pin: pin! });
  const device = await visit(lan, tunnel, { pin: pin! }, token);

  for (const [change, cause] of [
    [{ certificate: { cert: "/no/cert.pem", key: first.key } }, "There is no file /no/cert.pem"],
    [{ certificate: { cert: "cert.pem", key: first.key } }, "Enter the full path of cert.pem"],
    [{ certificate: { cert: first.key, key: first.key } }, "does not contain a PEM certificate"],
    [{ certificate: { cert: first.cert, key: first.cert } }, "does not contain a PEM private key"],
    [{ certificate: { cert: first.cert, key: second.key } }, "does not match the first certificate"],
    [{ proxyUrl: "http://tau.test" }, "https:// and a host name"],
    [{ proxyPort: 7470 }, "cannot both be 7470"],
    [{ port: 70_000 }, "from 1 to 65535"],
  ] as const)
    await expect(owner.ask(network, "configure", change)).rejects.toThrow(cause);
  await expect(shown()).rejects.toThrow("self-signed");

  // As certbot keeps them: links in one folder, which a renewal points at new files.
  const live = { cert: join(box.home, "live/cert.pem"), key: join(box.home, "live/key.pem") };
  mkdirSync(join(box.home, "live"));
  const point = (file: "cert" | "key", to: string) => {
    symlinkSync(to, `${live[file]}.new`);
    renameSync(`${live[file]}.new`, live[file]);
  };
  for (const file of ["cert", "key"] as const) point(file, first[file]);
  const view = await box.json<NetworkView>("network", "set", "--cert", live.cert, "--key", live.key);
  expect(view).toMatchObject({ pin, certificate: { own: true, issuer: "Scratch CA", fingerprint: first.sha } });
  expect(view.endpoints).toMatchObject([
    { url: "https://tau.test:7470", kind: "name", trusted: true },
    { kind: "lan", trusted: false },
  ]);
  expect(await shown()).toBe(first.sha);

  // Halfway through a renewal the files do not match, and the last good pair is served.
  copyFileSync(second.cert, first.cert);
  await expect.poll(problems).toEqual([expect.stringContaining("the last good one")]);
  expect(await shown()).toBe(first.sha);
  copyFileSync(second.key, first.key);
  await expect.poll(shown).toBe(second.sha);
  for (const file of ["cert", "key"] as const) point(file, third[file]);
  await expect.poll(shown).toBe(third.sha);
  expect(await problems()).toEqual([]);

  // Both in one file, as an editor on Windows saves it.
  const both = `\uFEFF${readFileSync(fourth.key, "utf8")}\n# tau.test\n${readFileSync(fourth.cert, "utf8")}`;
  box.write(join(box.project, "both.pem"), both.replaceAll("\n", "\r\n"));
  await box.tau("network", "set", "--cert", "both.pem");
  expect(await shown()).toBe(fourth.sha);

  expect([device.isIn(), device.dials()]).toEqual([true, 1]);
  expect((await visit(lan, tunnel, { pin: pin! }, token)).isIn()).toBe(true);
  await box.tau("network", "set", "--no-cert");
  expect(await certificateAt(tunnel, ANY_CERTIFICATE)).toBe(selfSigned!.fingerprint);
});
