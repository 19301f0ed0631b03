import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { createServer } from "node:tls";
import { expect, test } from "vitest";
import { Lan, splice } from "../../support/namespaces.ts";
import { ScratchCa } from "../../support/scratch-ca.ts";
import { giveSshIdentity, newKey, startSshd } from "./sshd.ts";
import { addByLink, devicesOf, digitsFrom, linkTo, listOf, survivesACut } from "./two-hosts.ts";

test("over TLS: a remote host is added by link, survives a disconnect during a turn, and is refused if its key changes", async () => {
  await using lan = new Lan();
  const [near, far] = [lan.computer(), lan.computer()];
  const [laptop, desk] = [await near.sandbox(), await far.sandbox()];
  const ca = new ScratchCa(lan.folder);
  laptop.env.NODE_EXTRA_CA_CERTS = ca.path;
  await Promise.all([desk.tau("network", "on", "lan", "--no-announce"), laptop.tau("threads")]);

  // With an address alone, the desk's yes is not enough.
  const doubted = laptop.start(["machine", "add", far.address]);
  await desk.tau("pair", "allow", await digitsFrom(doubted));
  doubted.child.stdin!.end("n\n");
  expect(await doubted.ended).toMatchObject({ code: 1, stderr: expect.stringContaining("was not added") });
  expect(await listOf(laptop)).toEqual([]);
  await desk.tau("pair", "revoke", "--all");

  await addByLink(laptop, desk, "--name", "desk");
  const { pin } = await desk.json<{ pin: string }>("network", "status");
  expect(await listOf(laptop)).toMatchObject([{ name: "desk", status: "online", access: "write", agents: true, pin }]);
  expect((await devicesOf(desk)).map(({ kind }) => kind).toSorted()).toEqual(["companion", "paired"]);
  expect(statSync(join(laptop.state, "machines.json")).mode & 0o777).toBe(0o600);

  await survivesACut(near, laptop, desk);

  await desk.tau("quit");
  expect(await laptop.attempt("threads", "--machine", "desk")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("desk cannot be reached. Tau does not answer"),
  });
  for (const file of ["host-key.pem", "host-certificate.pem"]) rmSync(join(desk.state, file));
  await desk.tau("network", "on", "lan");
  const seen = await devicesOf(desk);
  expect(await listOf(laptop)).toMatchObject([{ status: "key-changed", pin }]);
  expect(await laptop.attempt("run", "--machine", "desk", "--cwd", "~/project", "Hello")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("a different key"),
  });
  // A link does not replace the key either.
  expect((await laptop.attempt("machine", "add", await linkTo(desk))).stderr).toContain("remove desk first");
  expect(await devicesOf(desk)).toEqual(seen);
  expect(desk.model.prompts).not.toContain("Hello");

  // Added anew, it tells of a proxy, where a certificate vouches for it once its first address has gone.
  const proxy = `https://${far.address}`;
  const { cert, key } = ca.issue(far.address);
  const terminator = createServer(
    { cert: readFileSync(cert), key: readFileSync(key) },
    (socket) => void far.connect(7471).then((host) => splice(socket, host)),
  );
  (await far.listen(443, far.address)).on("connection", (socket) => terminator.emit("connection", socket));
  await laptop.tau("machine", "remove", "desk");
  await desk.tau("pair", "revoke", "--all");
  await addByLink(laptop, desk, "--name", "desk", "--no-agents");
  await desk.tau("network", "set", "--proxy", proxy);
  await expect.poll(async () => (await listOf(laptop))[0]!.addresses).toContain(proxy);
  await desk.tau("network", "off", "lan");
  await desk.tau("pair", "set", (await devicesOf(desk))[0]!.id, "--access", "read-only");
  await expect.poll(() => listOf(laptop)).toMatchObject([{ status: "online", access: "read", agents: false }]);
  expect((await laptop.attempt("run", "--machine", "desk", "--cwd", "~", "Hello")).stderr).toContain(
    "read-only access",
  );
});

test("over SSH: OpenSSH decides which hosts to trust, and the link survives a disconnect during a turn", async () => {
  await using lan = new Lan();
  const [near, far] = [lan.computer(), lan.computer()];
  const [laptop, desk] = [await near.sandbox(), await far.sandbox()];
  const { publicKey, knownHosts } = giveSshIdentity(laptop);
  const { hostKey, authorized } = await startSshd(lan, far, desk);
  const target = `ssh://dev@${far.address}:2222`;
  const refusal = async (...options: string[]) => (await laptop.attempt("machine", "add", target, ...options)).stderr;

  expect(await refusal()).toContain("does not know this host's key yet");
  laptop.write(knownHosts, `[${far.address}]:2222 ${hostKey}`);
  expect(await refusal()).toContain("must work without asking for a password");
  desk.write(authorized, publicKey);
  expect(await refusal("--tau", "/not/installed")).toContain("There is no `tau`");

  expect(await laptop.tau("machine", "add", target, "--name", "desk")).toBe("Added desk.");
  expect(await listOf(laptop)).toMatchObject([{ status: "online", access: "write", addresses: [target] }]);
  expect(await desk.json("network", "status")).toMatchObject({ listeners: [] });

  await survivesACut(near, laptop, desk);

  await desk.tau("pair", "revoke", (await devicesOf(desk)).find(({ kind }) => kind === "paired")!.id);
  await expect.poll(() => listOf(laptop)).toMatchObject([{ status: "signed-out" }]);
  laptop.write(knownHosts, `[${far.address}]:2222 ${newKey(join(laptop.root, "other-key"))}`);
  expect(await listOf(laptop)).toMatchObject([{ status: "key-changed" }]);
  expect(laptop.processes("/usr/bin/ssh")).toEqual([]);
});
