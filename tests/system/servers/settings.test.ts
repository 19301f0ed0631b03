import { join } from "node:path";
import { expect } from "vitest";
import { STILL } from "../../support/audit.ts";
import { journey } from "../../support/journey.ts";
import { PHONE } from "../phone/finger.ts";
import { answerOf, listening, SERVER } from "./listing.ts";

journey(
  "a script that is configured as a plain command runs as its name says, until it is switched",
  async ({ box, visit }) => {
    box.write(join(box.project, "server.cjs"), SERVER);
    box.write(join(box.project, "package.json"), { scripts: { dev: "node server.cjs" } });
    box.write(join(box.project, ".env"), "ANSWER=42\n");
    box.env.SHELL = "/bin/bash";
    box.config({
      kitSettings: {
        "tau.workspace/scripts": { Start: "false; source .env && echo $ANSWER started", Dev: "npm run dev" },
      },
    });
    box.write(join(box.agentDir, "trust.json"), { [box.project]: true });
    const thread = await box.send("Hello");
    const tau = await visit(thread, STILL);
    await tau.button("Run Start").click();
    await tau.page.getByRole("region", { name: "Log of Start" }).getByText("42 started").waitFor();
    await tau.button("Run: Dev").click();
    const { url } = await listening(box, "npm run dev");

    const phone = await visit(thread, PHONE);
    await phone.button(/^Dev: Running at/).waitFor();
    await phone.button(/^Dev: Running at/).click();
    await phone.choose("Show the log");
    await phone.page.getByRole("region", { name: "Log of Dev" }).getByText("listening").waitFor();
    await phone.button("Stop: Dev").click();
    await expect.poll(() => answerOf(url)).toBe("no answer");

    await tau.button("Dismiss: Start").click();
    await tau.palette("Run a script", "Edit scripts");
    const isServer = tau.page.getByRole("switch", { name: "Start is a server" });
    await expect.poll(() => isServer.isChecked()).toBe(true);
    await isServer.click();
    await expect.poll(() => isServer.isChecked()).toBe(false);
    await expect
      .poll(() => box.json("script", "list"))
      .toContainEqual(expect.objectContaining({ name: "Start", kind: "script" }));
  },
);
