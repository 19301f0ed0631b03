import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { bash, journey } from "../../support/journey.ts";
import { Finger, PHONE } from "../phone/finger.ts";
import { standInForNotifications } from "./notifications.ts";

journey(
  "rows and the overview's cards show what each thread is doing, and a goal notifies once",
  async ({ box, visit }) => {
    box.git("init", "-qb", "main");
    box.write(join(box.project, "a.txt"), "one\ntwo\n");
    box.git("add", "-A");
    box.git("commit", "-qm", "Start");
    const uses = (title: string, command: string) =>
      box.model.on(title, ({ results }, reply) =>
        results.length > 0 ? reply.say("Done.") : reply.call("bash", { command }),
      );
    uses(
      "Add rate limits to the API",
      "echo one > a.txt; git -c user.name=T -c user.email=t@example.invalid commit -qam Less; seq 3 > new.txt",
    );
    uses("Audit the dependencies for known vulnerabilities", "tail -f a.txt");
    const finish = box.model.hold("Explain the caching layer");
    const tau = await visit(undefined, { ...STILL, serviceWorkers: "block" });
    const notices = await standInForNotifications(tau);
    // The host refuses the first request, whose address is misspelt on its way.
    await tau.page.evaluate(() => {
      const send = Reflect.get(WebSocket.prototype, "send");
      WebSocket.prototype.send = function (data) {
        const at = new TextDecoder("latin1").decode(data).indexOf("kit/tau.overview");
        if (at >= 0) {
          data[at + "kit/tau.".length] = "x".charCodeAt(0);
          WebSocket.prototype.send = send;
        }
        send.call(this, data);
      };
    });
    await tau.press("Alt+o");
    await tau.says("The overview could not be loaded");
    await audit(tau, "a failed overview");
    await tau.button("Try again").click();
    await tau.says("No agents are working right now");
    await audit(tau, "an empty overview");

    await box.attempt("run", "--access", "full", "--until", "date +%N; false", "--rounds", "2", "Make the tests pass");
    await expect.poll(notices).toEqual([expect.stringMatching(/^Make the tests pass \| Check failed/)]);
    await box.tau("run", "--worktree", "--access", "full", "Add rate limits to the API");
    const row = (title: string) => tau.list.getByRole("link", { name: title });
    await row("Add rate limits")
      .getByRole("img", { name: "3 lines added and 1 removed, compared with main" })
      .waitFor();
    await row("Add rate limits")
      .getByText(/add-rate-limits/)
      .waitFor();

    await box.tau("run", "--detach", "--access", "full", "Audit the dependencies for known vulnerabilities");
    await box.send("Explain the caching layer");
    await box.tau("run", "--detach", "--access", "ask", bash("npm publish"));
    const card = (title: string) => tau.page.locator(".overview-card", { hasText: title });
    await card("Audit the").getByText("tail -f a.txt").waitFor();
    await card("Audit the")
      .getByText(/^\$\d|^<\$/)
      .waitFor();
    await card("Explain the").getByText("Under way.").waitFor();
    await tau.says(/^3 active threads · 1 waiting for you/);
    await row("Audit the")
      .getByText(/^(\d+m )?\d+s$/)
      .waitFor();
    await audit(tau, "the overview");
    await tau.page.setViewportSize({ width: 1920, height: 1080 });
    await tau.button(/^List:/).click();
    await tau.choose("By status");
    await expect
      .poll(() => tau.list.locator(".rail-heading").allTextContents())
      .toEqual(["Needs you", "Failed or interrupted", "Working", "Unread"]);
    await audit(tau, "the overview");

    const phone = await visit(undefined, PHONE);
    await phone.button("Back").tap();
    await phone.list.getByText(/add-rate-limits/).waitFor();
    await audit(phone, "busy threads on a phone");
    await phone.button("Overview").tap();
    await phone.button(/^Stop: Audit/).waitFor();
    await audit(phone, "the overview");
    // A click that lands on Stop just as another thread's card has moved under the pointer stops nothing.
    await card("Explain the").evaluate((next) =>
      new MutationObserver((_, observer) => {
        observer.disconnect();
        next.querySelector("button")!.dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 1 }));
      }).observe(next.parentElement!, { childList: true }),
    );
    await phone.button(/^Stop: Audit/).tap();
    await card("Audit the").waitFor({ state: "detached" });
    await tau.says("Nothing was stopped, because the cards had just moved.");
    await card("Explain the").getByRole("link").click();
    finish();
    await tau.shows("All done.");
  },
);

journey("threads are filtered, and selected by mouse, keyboard and touch", async ({ box, visit }) => {
  const add = (title: string, age: number) =>
    box.session((session) => session.user(title).reply("Reply"), { ageMs: age * 60_000 });
  for (let age = 1; age <= 320; age++) add(`Thread ${age}`, age);
  add("A needle", 1000);
  await box.tau("threads");
  const tau = await visit(undefined, STILL);
  const row = (title: string, on = tau) =>
    on.list.locator(".thread-row").filter({ has: on.page.getByText(title, { exact: true }) });
  const titles = (selector = "") =>
    tau.list.locator(`.rail-row:not(.draft-row) .thread-row${selector} .thread-row-title`).allTextContents();
  const selected = () => expect.poll(() => titles("[aria-checked=true]"));
  const first = () => expect.poll(async () => (await titles()).slice(0, 2));

  await row("Thread 1").click({ modifiers: ["ControlOrMeta"] });
  await row("Thread 4").click({ modifiers: ["Shift"] });
  await row("Thread 2").click();
  await selected().toEqual(["Thread 1", "Thread 3", "Thread 4"]);
  await audit(tau, "selected threads");
  await tau.button("Actions for the selected threads").click();
  await tau.choose("Archive");
  await tau.says("3 threads are archived.");
  await first().toEqual(["Thread 2", "Thread 5"]);
  await tau.button("Undo").click();
  await first().toEqual(["Thread 1", "Thread 2"]);

  // The filter reaches threads past the first page, and what it hides is no longer selected.
  await row("Thread 1").press("Space");
  await tau.press("Shift+ArrowDown", "Shift+ArrowDown", "Shift+ArrowUp");
  await selected().toEqual(["Thread 1", "Thread 2"]);
  await tau.press("Alt+l");
  const filter = tau.page.getByRole("textbox", { name: "Filter threads" });
  await filter.fill("NEEDLE");
  await first().toEqual(["A needle"]);
  await tau.button(/^List:/).waitFor();
  await filter.fill("haystack");
  await tau.says("No matching threads");
  await audit(tau, "a filter without a match");
  await filter.fill("thread 32");
  await expect.poll(() => titles()).toEqual(["Thread 32", "Thread 132", "Thread 232", "Thread 320"]);
  await tau.press("ArrowDown", "ControlOrMeta+a");
  await tau.says("4 selected");
  await row("Thread 32").click({ button: "right" });
  await tau.choose(/trash/i);
  await tau.says("No matching threads");
  expect(await box.json("threads")).toHaveLength(317);
  await tau.page.locator(".toast", { hasText: "4 threads" }).getByRole("button", { name: "Undo" }).click();
  await expect.poll(() => titles()).toHaveLength(4);

  const phone = await visit(undefined, PHONE);
  await phone.button("Back").tap();
  await (await Finger.on(phone)).hold(row("Thread 1", phone), phone.page.getByRole("menu"));
  await phone.page.getByRole("menuitem", { name: "Select" }).tap();
  await row("Thread 3", phone).tap();
  await phone.says("2 selected");
  await audit(phone, "selected threads");
  await phone.button("Actions for the selected threads").tap();
  await phone.page.getByRole("menuitem", { name: "Mark as done" }).tap();
  await filter.press("Escape");
  await first().toEqual(["Thread 2", "Thread 4"]);
});
