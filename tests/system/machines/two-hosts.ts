import { expect } from "vitest";
import type { ConnectionList, Invitation } from "../../../machines/protocol/connections.ts";
import type { RemoteHostInfo } from "../../../machines/protocol/remote-hosts.ts";
import type { Computer } from "../../support/namespaces.ts";
import type { Sandbox, Started } from "../../support/sandbox.ts";

export const listOf = (box: Sandbox) => box.json<RemoteHostInfo[]>("machine", "list");
export const devicesOf = async (box: Sandbox) => (await box.json<ConnectionList>("pair", "list")).devices;
export const linkTo = async (box: Sandbox) => (await box.json<Invitation>("pair", "link")).links[0]!.url;

export async function digitsFrom(adding: Started): Promise<string> {
  await expect.poll(() => adding.output.stderr).toMatch(/shows \d{3} \d{3}/);
  return /shows (\d{3} \d{3})/.exec(adding.output.stderr)![1]!;
}

/** `tau pair allow` finds a request by its digits, so this fails unless both sides have the same. */
export async function addByLink(laptop: Sandbox, desk: Sandbox, ...options: string[]): Promise<void> {
  const adding = laptop.start(["machine", "add", await linkTo(desk), ...options]);
  await desk.tau("pair", "allow", await digitsFrom(adding));
  expect(await adding.ended).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Added /) });
}

/**
 * Cuts the laptop off while a reply streams and a second prompt is on its way, and ends its connections, so that what
 * was under way is lost. The desk finishes the turn alone.
 */
export async function survivesACut(near: Computer, laptop: Sandbox, desk: Sandbox): Promise<void> {
  const finish = desk.model.hold("Take your time");
  const run = laptop.start(["run", "--machine", "desk", "--cwd", "~/project", "Take your time"]);
  await expect.poll(() => run.output.stdout).toBe("Under way. ");
  const [{ id }] = await desk.json<[{ id: string }]>("threads");

  near.cut();
  const second = laptop.start(["run", "--machine", "desk", "--thread", id, "--detach", "And then this"]);
  finish();
  await expect.poll(() => desk.transcript(id)).toContain("assistant: Under way. All done.");
  // Its prompt has left the laptop's host, and nothing has acknowledged it.
  await expect.poll(() => near.run("ss", "-tnH", "dst", "192.168.77.0/24")).toMatch(/ESTAB\s+\d+\s+[1-9]\d{2,}/);
  near.dropConnections();
  await expect.poll(() => run.output.stderr).toContain("Waiting for desk.");
  expect(run.output.stdout).toBe("Under way. ");

  near.heal();
  expect(await second.ended).toMatchObject({ code: 0, stdout: `${id}\n` });
  expect(await run.ended).toMatchObject({ code: 0, stderr: expect.stringContaining("desk is back.") });
  expect(run.output.stdout.replace("\n", "")).toBe("Under way. All done.");
  await expect
    .poll(() => desk.transcript(id))
    .toEqual([
      "user: Take your time",
      "assistant: Under way. All done.",
      "user: And then this",
      "assistant: You said: And then this",
    ]);
  expect(desk.model.prompts).toEqual(["Take your time", "And then this"]);
  expect(laptop.model.prompts).toEqual([]);
}
