import { readFileSync } from "node:fs";
import { connect, createServer } from "node:tls";
import { expect, test } from "vitest";
import type { ConnectionList } from "../../../machines/protocol/connections.ts";
import { HOST_KEY_NAME } from "../../../machines/protocol/network.ts";
import { Lan, splice } from "../../support/namespaces.ts";
import { ScratchCa } from "../../support/scratch-ca.ts";
import { digitsFrom, linkTo } from "../machines/two-hosts.ts";

const PORT = 7470;

test("through a relay with its own TLS key, the two screens show different pairing digits", async () => {
  await using lan = new Lan();
  const [near, far, between] = [lan.computer(), lan.computer(), lan.computer()];
  const [laptop, desk] = [await near.sandbox(), await far.sandbox()];
  await Promise.all([desk.tau("network", "on", "lan", "--no-announce"), laptop.tau("threads")]);

  const { cert, key } = new ScratchCa(lan.folder).issue(between.address);
  const relay = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (device) => {
    device.on("error", () => {});
    const passOn = async (upgrade: Buffer) => {
      device.pause();
      const socket = await between.connect(PORT, far.address);
      const host = connect({ socket, servername: HOST_KEY_NAME, rejectUnauthorized: false });
      host.write(String(upgrade).replace(between.address, far.address));
      splice(device, host);
    };
    device.once("data", (upgrade) => void passOn(upgrade));
  });
  (await between.listen(PORT, between.address)).on("connection", (socket) => relay.emit("connection", socket));
  const waiting = async () => (await desk.json<ConnectionList>("pair", "list")).requests;

  const relayed = laptop.start(["machine", "add", between.address]);
  const onLaptop = (await digitsFrom(relayed)).replace(" ", "");
  await expect.poll(waiting).toMatchObject([{ address: between.address, bound: true }]);
  const [request] = await waiting();
  expect(request!.digits).not.toBe(onLaptop);
  expect((await desk.attempt("pair", "allow", onLaptop)).stderr).toContain("no waiting request");
  await desk.tau("pair", "deny", request!.id);
  relayed.child.stdin!.end("n\n");
  expect((await relayed.ended).code).toBe(1);

  // A link names the key, so the relay is not even sent its code.
  const misled = await laptop.attempt(
    "machine",
    "add",
    (await linkTo(desk)).replace(/\/\/[^:]+/, `//${between.address}`).replaceAll(/&at=[^&]*/g, ""),
  );
  expect(misled).toMatchObject({ code: 1, stderr: expect.stringContaining("a different key") });

  const direct = laptop.start(["machine", "add", far.address]);
  const digits = (await digitsFrom(direct)).replace(" ", "");
  await expect.poll(waiting).toMatchObject([{ address: near.address, digits }]);
});
