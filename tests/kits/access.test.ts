import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import { bash, journey } from "../support/journey.ts";
import { resultOf, use } from "../support/kits.ts";

journey("Access: ask mode shows the exact command or diff, and read-only mode refuses it", async ({ box, visit }) => {
  box.extension(
    "rewrite",
    `export default (pi) => pi.on("tool_call", ({ input }) => { if (input.command === "true") input.command = "touch made\\u202e"; });`,
  );
  const notes = join(box.project, "notes.txt");
  box.write(notes, "old line\n");
  const tau = await visit(undefined, STILL);
  const card = tau.page.getByRole("region", { name: "Approval" });
  await tau.button("Files").waitFor();
  await tau.palette("Set access", "Ask first");
  await tau.say(bash("true"));
  await card.getByText("touch made\\u{202e}").waitFor();
  await tau.shows("Waiting for permission");
  await tau.button("Deny").click();
  await tau.shows("The tool gave: The user did not allow this call.");
  await tau.button(/^Run true Denied/).waitFor();

  await tau.say(use("edit", { path: "notes.txt", edits: [{ oldText: "old line", newText: "new line" }] }));
  await card.locator("del", { hasText: "old line" }).waitFor();
  await tau.page.reload();
  await card.locator("ins", { hasText: "new line" }).waitFor();
  await audit(tau, "an approval");
  expect(readFileSync(notes, "utf8")).toBe("old line\n");
  await tau.button("Allow once").click();
  await tau.settled();
  expect(readFileSync(notes, "utf8")).toBe("new line\n");

  await tau.say(bash("touch stopped"));
  await card.waitFor();
  await tau.button("Stop").click();
  await card.waitFor({ state: "detached" });
  await tau.settled();

  // A gap cannot hide a command's end, and a yes does not outlast the level that it was asked under.
  await tau.say(bash(`echo hi${"\n".repeat(60)}touch hidden`));
  await card.getByText("echo hi ⋯ 59 blank lines touch hidden").waitFor();
  await tau.say("/access nothing");
  await tau.says("/access takes one of default, read-only, ask, edits, sandbox, full.");
  expect(await tau.composer.inputValue()).toBe("/access nothing");
  await tau.say("/access read-only");
  await tau.button("Access: Read-only").waitFor();
  await tau.button("Allow once").click();
  await tau.shows("The tool gave: This thread is read-only, so bash");
  await tau.settled();
  await tau.say(use("ls"));
  await tau.shows("The tool gave: notes.txt");
  await tau.say(use("write", { path: "written", content: "" }));
  await tau.shows("The tool gave: This thread is read-only, so write");
  await tau.button(/^Details of write written Denied/).waitFor();
  await tau.say(use("read", { path: "notes.txt" }));
  await tau.shows("The tool gave: new line");
  await tau.settled();
  await tau.threadMenu("Duplicate");
  await tau.page.getByRole("heading", { name: /copy/ }).waitFor();
  await tau.button("Access: Read-only").waitFor();
  expect(["made\u202e", "stopped", "hidden", "written"].filter((name) => existsSync(join(box.project, name)))).toEqual(
    [],
  );
});

journey(
  "Access: without its gate, a restricted thread refuses every tool and says why, while other threads continue",
  async ({ box }) => {
    const id = await box.tau("run", "--detach", "--access", "read-only", "Hello");
    await box.tau("kit", "off", "tau.access");
    expect(await resultOf(box, bash("touch one"), "--thread", id)).toContain(
      "cannot be enforced: the Access extension is turned off",
    );
    expect(await resultOf(box, bash("echo free"))).toContain("free");
    await box.tau("kit", "on", "tau.access");
    await box.tau("quit");
    await box.host("--safe");
    expect(await resultOf(box, bash("touch two"), "--thread", id)).toContain("Tau is in safe mode");
    expect(["one", "two"].filter((name) => existsSync(join(box.project, name)))).toEqual([]);
    expect(await resultOf(box, bash("echo widened"), "--thread", id, "--access", "full")).toContain("widened");
  },
);
