import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { journey } from "../support/journey.ts";

journey(
  "on a full disk a prompt is refused but kept, and the thread continues once there is room",
  async ({ box, visit }) => {
    mkdirSync(box.state, { recursive: true });
    execFileSync("mount", ["-t", "tmpfs", "-o", "size=8m", "tau-test", box.state]);
    try {
      const release = box.model.hold("Long");
      const id = await box.send("Long");
      const tau = await visit(id);
      await tau.shows("Under way.");
      const filler = join(box.state, "filler");
      expect(() => writeFileSync(filler, Buffer.alloc(9 * 1024 * 1024))).toThrow("ENOSPC");

      await tau.say("No room");
      await tau.shows(/Not sent: .*full/);
      release();
      await tau.shows("could not be saved");
      rmSync(filler);
      await tau.button("Send again").click();
      await tau.shows("You said: No room");
      expect(box.model.prompts).toEqual(["Long", "No room"]);
    } finally {
      await box.killAll();
      execFileSync("umount", ["--lazy", box.state]);
    }
  },
);
