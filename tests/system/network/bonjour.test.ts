import { expect, test } from "vitest";
import type { NetworkView } from "../../../machines/protocol/network.ts";
import { Lan } from "../../support/namespaces.ts";

/** python-zeroconf shares no code with Tau's responder. It prints each service that comes or goes. */
const BROWSER = `
import json, sys, zeroconf
def changed(zeroconf, service_type, name, state_change):
    if state_change.name == "Removed": print("gone", flush=True)
    if state_change.name != "Added": return
    info = zeroconf.get_service_info(service_type, name, 20000)
    txt = {key.decode(): value.decode() for key, value in info.properties.items()}
    print(json.dumps({"at": info.parsed_addresses(), "host": info.server, "port": info.port, "txt": txt}), flush=True)
zeroconf.ServiceBrowser(zeroconf.Zeroconf(), "_tau._tcp.local.", handlers=[changed])
sys.stdin.read()
`;

test("a host announces itself while it listens on the local network, and searches for others only when asked", async () => {
  await using lan = new Lan();
  const [far, near, third] = [lan.computer(), lan.computer(), lan.computer()];
  const [desk, laptop, bystander] = [await far.sandbox(), await near.sandbox(), await third.sandbox()];
  const udpSockets = (machine: typeof near) => machine.run("ss", "-lunH");
  const [{ id, name, pin, endpoints }] = await Promise.all([
    desk.json<NetworkView>("network", "on", "lan"),
    laptop.tau("network", "on", "lan", "--no-announce"),
  ]);
  const host = `tau-${id.slice(0, 8)}.local`;
  expect(endpoints.at(-1)).toMatchObject({ url: `https://${host}:7470`, label: "Bonjour" });
  await expect.poll(() => [udpSockets(far), udpSockets(near)]).toEqual([expect.stringContaining(":5353"), ""]);

  const { output } = bystander.spawn("/usr/bin/python3", ["-c", BROWSER]);
  await expect.poll(() => output.stdout + output.stderr).toContain("\n");
  const announced = output.stdout;
  expect(JSON.parse(announced)).toEqual({ at: [far.address], host: `${host}.`, port: 7470, txt: { id, name, pin } });

  // A search lasts two seconds, which a busy machine can miss.
  await expect
    .poll(() => laptop.json("network", "discover"))
    .toMatchObject([{ id, name, pin, endpoints: [{ url: `https://${far.address}:7470` }] }]);
  await expect.poll(() => udpSockets(near)).toBe("");
  expect(await desk.json("network", "discover")).toEqual([]);

  await desk.tau("network", "off");
  await expect.poll(() => output.stdout).toBe(`${announced}gone\n`);
  await expect.poll(() => udpSockets(far)).toBe("");

  // A host that quits says so too.
  await desk.tau("network", "on", "lan");
  await expect.poll(() => output.stdout).toBe(`${announced}gone\n${announced}`);
  await desk.tau("quit");
  await expect.poll(() => output.stdout).toBe(`${announced}gone\n`.repeat(2));
});
