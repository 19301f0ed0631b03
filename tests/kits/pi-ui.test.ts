import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import { journey } from "../support/journey.ts";

journey("Pi UI: what an extension shows survives a reload, and disappears with its runtime", async ({ box, visit }) => {
  box.extension(
    "board",
    `export default (pi) => pi.on("agent_start", (_, { ui }) => {
      for (let n = 1; n <= 5000; n++) ui.setStatus("count", ui.theme.fg("accent", "<b>Step</b> " + n));
      ui.setStatus("branch", "on main");
      ui.setWidget("todo", ["[x] Look", "[ ] Leap"]);
      ui.setWidget("hint", ["Underneath"], { placement: "belowEditor" });
      ui.setWidget("terminal", () => ({ render: () => ["Only in a terminal"] }));
      ui.setWorkingMessage("Pondering");
    });`,
  );
  const release = box.model.hold("Go");
  const tau = await visit(undefined, STILL);
  const statuses = tau.page.getByRole("list", { name: "Extensions' status" }).getByRole("listitem");
  const widgets = (where: string) => tau.page.getByRole("group", { name: `Widgets ${where} the composer` });
  await tau.say("Go");
  await tau.says("Pondering");
  await audit(tau, "an extension's widgets");
  release();
  await tau.page.getByText("Pondering").waitFor({ state: "detached" });

  await tau.page.reload();
  await expect.poll(() => statuses.allTextContents()).toEqual(["<b>Step</b> 5000", "on main"]);
  expect(await widgets("above").textContent()).toBe("[x] Look\n[ ] Leap");
  expect(await widgets("below").textContent()).toBe("Underneath");

  for (const { pid } of box.processes("pi-worker")) process.kill(pid, "SIGKILL");
  await widgets("above").waitFor({ state: "detached" });
  await expect.poll(() => statuses.count()).toBe(0);
});
