import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import { bash, journey } from "../support/journey.ts";

/** A headless browser has no system to show notifications, and never loses the keyboard. */
const STAND_INS = `
  window.notices = [];
  window.Notification = class extends EventTarget {
    static permission = "default";
    static requestPermission = async () => (this.permission = navigator.userActivation.isActive ? "granted" : "denied");
    constructor(title, { body }) { super(); notices.push(Object.assign(this, { text: title + " | " + body })); }
    close() {}
  };
  window.sounds = 0;
  window.AudioContext = class extends AudioContext { constructor() { super(); sounds++; } };
  window.setFocus = (has) => { document.hasFocus = () => has; dispatchEvent(new Event(has ? "focus" : "blur")); };`;

journey(
  "Notifications: a thread notifies a user who is looking elsewhere, and the badge shows the count",
  async ({ box, visit }) => {
    box.model.on("Break", (_, reply) => reply.fail(400, "No such luck"));
    const { id } = box.session((session) => session.user("Errand").reply("Ready"));
    await box.tau("threads");
    const tau = await visit(undefined, { ...STILL, serviceWorkers: "block" });
    await tau.page.addInitScript(STAND_INS);
    await tau.page.reload();
    const notices = () => expect.poll(() => tau.page.evaluate("notices.map(({ text }) => text)"));
    const badge = () => expect.poll(() => tau.page.locator("link[rel=icon]").getAttribute("data-count"));

    await tau.list.waitFor();
    await tau.palette("Notifications");
    await tau.button("Allow notifications").waitFor();
    await audit(tau, "the page of notifications");
    await tau.button("Allow notifications").click();
    await tau.says("Notifications are allowed in this browser.");
    await box.send("Finish", id);
    await notices().toEqual(["Errand | Finished"]);
    await badge().toBe("1");
    expect(await tau.page.evaluate("sounds")).toBe(0);
    await tau.page.getByRole("switch", { name: "Sound" }).click();
    await expect.poll(() => tau.page.evaluate("sounds")).toBe(1);
    await tau.page.getByRole("switch", { name: "Badge" }).click();
    await badge().toBe("0");
    await tau.page.getByRole("switch", { name: "Badge" }).click();
    await badge().toBe("1");
    await tau.page.evaluate("notices.pop().dispatchEvent(new Event('click'))");
    await tau.shows("You said: Finish");
    await badge().toBe("0");

    // Neither a turn in sight nor one that the user stops is news.
    await tau.say("In sight");
    await tau.shows("You said: In sight");
    await tau.settled();
    box.model.hold("Slow");
    await tau.say("Slow");
    await tau.shows("Under way.");
    await tau.page.evaluate("setFocus(false)");
    await tau.button("Stop").click();
    await tau.settled();
    await tau.page.evaluate("navigator.locks.request('tau.notifications.chime', () => {})");
    await tau.say("Break");
    await expect.poll(() => tau.page.evaluate("sounds")).toBe(2);
    await notices().toEqual([expect.stringMatching(/^Errand \| Failed: .*No such luck/)]);
    await box.tau("run", "--detach", "--access", "ask", bash("true"));
    await notices().toEqual([expect.anything(), expect.stringContaining("| Needs you: Run this command?")]);
    await badge().toBe("2");
    // A failure stays in the inbox until the thread goes on.
    await tau.page.evaluate("setFocus(true)");
    await tau.say("Once more");
    await badge().toBe("1");

    // Without the thread list, which records what has been read, a finished thread still notifies.
    await box.tau("kit", "off", "tau.thread-rail");
    await tau.page.evaluate("notices.length = 0; setFocus(false)");
    await tau.say("Without a list");
    await notices().toEqual(["Errand | Finished"]);
    await badge().toBe("2");
    await tau.page.evaluate("setFocus(true)");
    await expect.poll(() => box.json("inbox")).toMatchObject([{ reason: "question" }]);

    // Without the inbox, the open question still counts, and threads still notify until they are looked at.
    await box.tau("kit", "off", "tau.inbox");
    await tau.page.getByRole("navigation", { name: "Inbox" }).waitFor({ state: "detached" });
    await badge().toBe("1");
    await tau.page.evaluate("notices.length = 0; setFocus(false)");
    await tau.say("Without an inbox");
    await notices().toEqual(["Errand | Finished"]);
    await badge().toBe("2");
    await tau.page.evaluate("setFocus(true)");
    await badge().toBe("1");

    await box.tau("kit", "off", "tau.notifications");
    await badge().toBe("0");
  },
);
