import { expect, test } from "vitest";
import { audit } from "../../support/audit.ts";
import { TauPage } from "../../support/browser.ts";
import { bash } from "../../support/journey.ts";
import { Lan } from "../../support/namespaces.ts";
import { ScratchCa } from "../../support/scratch-ca.ts";
import { Finger, PHONE } from "./finger.ts";
import { PushService } from "./push-service.ts";

/** Chromium's own subscription needs Google's service, so the page is handed one that it finds in its storage. */
function standInForSubscribing() {
  const made = (key: string | null) => {
    if (key === null) return null;
    const { endpoint, keys } = JSON.parse(localStorage.subscription);
    return {
      endpoint,
      options: { applicationServerKey: Uint8Array.fromBase64(key, { alphabet: "base64url" }).buffer },
      getKey: (name: string) => new Uint8Array(keys[name]).buffer,
      unsubscribe: async () => localStorage.removeItem("hostKey"),
    };
  };
  Object.assign(PushManager.prototype, {
    getSubscription: async () => made(localStorage.getItem("hostKey")),
    subscribe: async ({ applicationServerKey }: PushSubscriptionOptionsInit) =>
      made((localStorage.hostKey = applicationServerKey as string)),
  });
}

test("a phone installs Tau over TLS, catches up after a dead socket, and gets push notifications until it is revoked", async () => {
  await using lan = new Lan();
  const [desk, phone, cloud] = [lan.computer(), lan.computer(), lan.computer()];
  const ca = new ScratchCa(lan.folder);
  const service = await PushService.on(cloud, ca);
  const box = await desk.sandbox();
  Object.assign(box.env, {
    TAU_OFFLINE: undefined,
    TAU_NO_MODEL_CATALOG: "1",
    TAU_PUSH_SERVICES: service.origin,
    NODE_EXTRA_CA_CERTS: ca.path,
  });
  const [watched, other] = ["Watched", "Errand <b>€"].map(
    (title) => box.session((session) => session.user(title).reply(`${title} began.`)).id,
  ) as [string, string];
  const { cert, key } = ca.issue("tau.test");
  await box.tau("network", "on", "lan", "--no-announce", "--cert", cert, "--key", key);

  const origin = "https://tau.test:7470";
  const context = await phone.profile(
    { ca, names: { "tau.test": desk.address } },
    { ...PHONE, permissions: ["notifications"] },
  );
  await context.addInitScript(standInForSubscribing);
  const tau = new TauPage(await context.newPage());
  const { page } = tau;
  const { cdp } = await Finger.on(tau);
  const barsToInstalling = async () => (await cdp.send("Page.getInstallabilityErrors")).installabilityErrors;
  expect(await barsToInstalling()).not.toEqual([]);
  await page.goto(origin);
  await tau.button("Ask to pair").tap();
  const waiting = async () => (await box.json<{ requests: { id: string }[] }>("pair", "list")).requests;
  await expect.poll(waiting).toHaveLength(1);
  const device = await box.json<{ id: string }>("pair", "allow", (await waiting())[0]!.id);
  await tau.list.getByText("Watched").waitFor();

  await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  await expect.poll(barsToInstalling).toEqual([]);
  const worker = context.serviceWorkers()[0] ?? (await context.waitForEvent("serviceworker"));

  // The host takes only a push service's address.
  const offer = (subscription: object) =>
    page.evaluate((json) => localStorage.setItem("subscription", json), JSON.stringify(subscription));
  const pushSwitch = page.getByRole("switch", { name: "Push" });
  await offer({ ...service.subscription("phone"), endpoint: `https://${cloud.address}:9443/phone` });
  await tau.button("Settings").tap();
  await tau.button("Notifications").tap();
  await pushSwitch.tap();
  await tau.says("is not a known push service");
  await offer(service.subscription("phone"));
  await pushSwitch.tap();
  await page.getByRole("switch", { name: "Push", checked: true }).waitFor();
  await audit(tau, "push's settings");

  // Neither the thread in sight nor a stopped turn is pushed. Either would come before the question.
  const pushes = () => expect.poll(() => service.taken.map(({ text }) => JSON.parse(text)));
  await page.goto(`${origin}/?thread=${watched}`);
  await page.waitForFunction((id) => localStorage["tau.notifications.sight"]?.includes(id), watched);
  await box.tau("run", "--thread", watched, "In sight");
  await tau.shows("You said: In sight");
  box.model.hold("Slow");
  await box.send("Slow", other);
  await expect.poll(() => box.model.requests.at(-1)?.prompt).toBe("Slow");
  await box.tau("stop", other);
  await expect.poll(() => box.status(other)).toBe("idle");
  const asking = await box.tau("run", "--detach", "--access", "ask", bash("echo approved"));
  await pushes().toEqual([{ thread: asking, title: expect.any(String), body: expect.stringMatching(/^Needs you/) }]);
  expect(service.taken[0]!.signedBy).toBe(await page.evaluate(() => localStorage.hostKey));

  // The link dies with no word to the page. A page that cannot say that it shows a thread does not look at it.
  const sockets: unknown[] = [];
  page.on("websocket", (socket) => sockets.push(socket));
  const comeBack = () => page.evaluate(() => document.dispatchEvent(new Event("visibilitychange", { bubbles: true })));
  phone.cut();
  desk.dropConnections();
  // A service that is busy is asked again.
  service.answers.push(503);
  await box.tau("run", "--thread", watched, "While away");
  await pushes().toContainEqual({ thread: watched, title: "Watched", body: "Finished" });
  expect(service.asked).toHaveLength(3);
  expect(sockets).toEqual([]);
  await comeBack();
  await expect.poll(() => sockets.length).toBeGreaterThan(0);
  phone.heal();
  await comeBack();
  await tau.shows("You said: While away");

  // The worker shows what the service got, and a tap opens the thread.
  const registered = Promise.withResolvers<string>();
  cdp.on(
    "ServiceWorker.workerRegistrationUpdated",
    ({ registrations: [first] }) => first && registered.resolve(first.registrationId),
  );
  await cdp.send("ServiceWorker.enable");
  const shown = `registration.getNotifications({ tag: "${asking}" })`;
  const pushedOnes = `${shown}.then((all) => all.filter(({ data }) => data).map(({ body }) => body))`;
  await cdp.send("ServiceWorker.deliverPushMessage", {
    origin,
    registrationId: await registered.promise,
    data: service.taken[0]!.text,
  });
  await expect.poll(() => worker.evaluate(pushedOnes)).toEqual([expect.stringMatching(/^Needs you/)]);
  await worker.evaluate(
    `${shown}.then(([notification]) => dispatchEvent(new NotificationEvent("notificationclick", { notification })))`,
  );
  await expect.poll(() => page.url()).toBe(`${origin}/?thread=${asking}`);
  await tau.says("echo approved");

  // With the host gone there is no copy of the page to serve, and the page comes back by itself.
  await box.tau("stop", asking);
  await box.tau("quit");
  await page.goto(`${origin}/?thread=${watched}`);
  await tau.says("this page keeps trying");
  expect(await worker.evaluate("caches.keys()")).toEqual([]);
  box.env.TAU_OFFLINE = "1";
  await box.tau("threads");
  await tau.shows("You said: While away");
  await page.goto(`${origin}/?settings=notifications`);
  await tau.says("TAU_OFFLINE");
  expect(tau.faults).toEqual([]);

  // The subscription outlives a restart and the page. A redirect is not followed.
  await page.goto("about:blank");
  await box.tau("quit");
  box.env.TAU_OFFLINE = undefined;
  service.answers.push(307);
  await box.tau("run", "--thread", other, "Redirected");
  await expect.poll(() => service.asked).toHaveLength(4);

  // After the revoke a push reaches the owner's browser alone.
  const owner = new TauPage(await (await desk.profile({}, { permissions: ["notifications"] })).newPage());
  await owner.page.context().addInitScript(standInForSubscribing);
  await owner.page.goto(await box.link(watched));
  await owner.composer.waitFor();
  await owner.page.evaluate(
    (json) => localStorage.setItem("subscription", json),
    JSON.stringify(service.subscription("owner")),
  );
  await owner.page.goto(new URL("/?settings=notifications", owner.page.url()).href);
  await owner.page.getByRole("switch", { name: "Push" }).click();
  await owner.page.getByRole("switch", { name: "Push", checked: true }).waitFor();
  await box.tau("pair", "revoke", device.id);
  // It does not need the inbox.
  await box.tau("kit", "off", "tau.inbox");
  await box.tau("run", "--thread", other, "After the revoke");
  await pushes().toContainEqual({ thread: other, title: "Errand <b>€", body: "Finished" });
  await box.tau("quit");
  expect(service.asked).toEqual(["/phone", "/phone", "/phone", "/phone", "/owner"]);
});
