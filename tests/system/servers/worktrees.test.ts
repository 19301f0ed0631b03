import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { ensureChromium } from "../../../.scripts/chromium.ts";
import { audit, STILL } from "../../support/audit.ts";
import type { TauPage } from "../../support/browser.ts";
import { bash, journey } from "../../support/journey.ts";
import { use } from "../../support/kits.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { BASHRC, enter, focused, openTerminal, prints } from "../terminal/shell.ts";
import { answerOf, listed, listening, SERVER } from "./listing.ts";

const COLOURS = ["red", "green", "blue"];

function makeViteApp(box: Sandbox): void {
  box.env.TAU_CHROMIUM = ensureChromium();
  box.write(join(box.project, "package.json"), { type: "module", scripts: { dev: "vite", build: "vite build" } });
  box.write(join(box.project, "index.html"), '<title>App</title><script type="module" src="/main.ts"></script>');
  box.write(
    join(box.project, "main.ts"),
    'const colour: string = "white";\ndocument.documentElement.style.background = colour;\n',
  );
  box.write(join(box.project, ".gitignore"), "node_modules\n");
  // npm also finds programs in the folders above a package, so every worktree gets this one.
  mkdirSync(join(box.root, "node_modules/.bin"), { recursive: true });
  symlinkSync(inRoot("node_modules/vite/bin/vite.js"), join(box.root, "node_modules/.bin/vite"));
  box.git("init", "-qb", "main");
  box.git("add", ".");
  box.git("commit", "-qm", "Add the app");
}

const previewTurns = ({ page }: TauPage, colour: string) =>
  expect
    .poll(() =>
      page.getByRole("img", { name: /^Picture of the page/ }).evaluate((canvas: HTMLCanvasElement, names) => {
        const parts = canvas.getContext("2d")!.getImageData(20, 20, 1, 1).data.slice(0, 3);
        return names[parts.findIndex((part) => part > Math.min(...parts) + 60)];
      }, COLOURS),
    )
    .toBe(colour);

journey(
  "three worktrees of a Vite app each show their own change in Preview, also after a restart",
  async ({ box, visit }) => {
    makeViteApp(box);
    for (const colour of COLOURS) {
      box.model.on(`Paint it ${colour}`, ({ results }, reply) =>
        results.length > 0 ? reply.say("Done.") : reply.call("bash", { command: `sed -i s/white/${colour}/ main.ts` }),
      );
      await box.tau("run", "--worktree", `Paint it ${colour}`);
    }
    const rows = await box.json<{ id: string; cwd: string }[]>("threads");
    const [red, green, blue] = COLOURS.map((colour) => rows.find(({ cwd }) => cwd.endsWith(colour))!);
    const goTo = async (tau: TauPage, colour: string): Promise<void> => {
      await tau.list.getByRole("link", { name: new RegExp(`Paint it ${colour}`) }).click();
      await tau.page.locator("h1", { hasText: colour }).waitFor();
    };

    // The user starts one, an agent the second, and a shell the third.
    const tau = await visit(red!.id, STILL);
    await tau.button("Run dev").click();
    await tau.button(/^dev: Running at/).click();
    await tau.choose("Preview");
    await previewTurns(tau, "red");
    await box.tau("run", "--thread", green!.id, use("server_start", { command: "npm run dev" }));
    await box.tau("script", "start", "dev", "--cwd", blue!.cwd);
    await expect.poll(async () => (await listed(box)).filter(({ url }) => url)).toHaveLength(3);
    const before = await listed(box);
    expect(before.map(({ thread }) => thread)).toEqual([red!.id, green!.id, blue!.id]);
    expect(await box.tau("run", "--thread", red!.id, bash("echo :$TAU_PORT/"))).toContain(`:${before[0]!.ports[0]}/`);
    for (const colour of ["green", "blue"]) {
      await goTo(tau, colour);
      await tau.palette("Preview a page");
      await tau.button(/^Open dev/).click();
      await previewTurns(tau, colour);
    }
    await tau.list.getByText(`dev: Running at ${before[1]!.url}`).waitFor();
    const address = tau.page.getByLabel("Address", { exact: true });
    await address.fill(before[0]!.url!);
    await address.press("Enter");
    await tau.says("This page comes from the server in paint-red");
    await audit(tau, "Preview, with the servers");

    await tau.button(/^dev: Running at/).click();
    await tau.choose("Show the log");
    const log = tau.page.getByRole("region", { name: "Log of dev" });
    await tau.button("Restart: dev").click();
    await expect.poll(() => log.getByRole("link", { name: before[2]!.url }).count()).toBe(2);
    await tau.button("Preview: dev").waitFor();
    await audit(tau, "the Servers panel");
    await log.getByRole("link").last().click();
    await previewTurns(tau, "blue");

    await tau.page.close();
    await box.tau("quit");
    await expect.poll(() => box.processes()).toEqual([]);
    const later = await visit(red!.id, STILL);
    for (const colour of COLOURS) {
      await goTo(later, colour);
      await later.button(/^dev: Running at/).click();
      await later.choose("Preview");
      await previewTurns(later, colour);
    }
    const urlsOf = (infos: typeof before) => Object.fromEntries(infos.map(({ cwd, url }) => [cwd, url]));
    expect(urlsOf(await listed(box))).toEqual(urlsOf(before));

    await later.button(/^dev: Running at/).click();
    await later.choose("Stop");
    await later.button("Run and open dev").waitFor();
    expect(await answerOf(before[2]!.url!)).toBe("no answer");
    await box.tau("run", "--thread", green!.id, bash("sleep 657 >/dev/null 2>&1 &"));
    box.git("worktree", "remove", "--force", green!.cwd);
    await expect.poll(() => answerOf(before[1]!.url!)).toBe("no answer");
    await expect.poll(() => box.processes("sleep 657")).toEqual([]);
    expect(await answerOf(before[0]!.url!)).toContain("<title>App");
  },
);

journey(
  "a terminal has its folder's port, links its addresses, and says when the thread works elsewhere",
  async ({ box, visit }) => {
    makeViteApp(box);
    box.env.SHELL = "/bin/bash";
    box.write(join(box.home, ".bashrc"), BASHRC);
    box.write(join(box.home, "server.cjs"), SERVER);
    const tau = await visit(undefined, STILL);
    await openTerminal(tau);
    await enter(tau, "node ~/server.cjs $TAU_PORT & echo http://localhost:$TAU_PORT/");
    await prints(tau, "listening");
    const row = focused(tau).locator(".xterm-rows > div", { hasText: /^http:\/\/localhost:\d+/ });
    const [url, place] = [(await row.innerText()).trim(), (await row.boundingBox())!];
    await tau.page.mouse.move(place.x + 30, place.y + 5);
    await tau.page.locator(".xterm-cursor-pointer").waitFor();
    await tau.page.mouse.click(place.x + 30, place.y + 5);
    await expect.poll(() => tau.page.getByLabel("Address", { exact: true }).inputValue()).toBe(url);

    await tau.button(/^Work in: /).click();
    await tau.choose("New worktree");
    await tau.say(bash("nohup node ~/server.cjs $TAU_PORT >/dev/null 2>&1 &"));
    const left = await listening(box, "server.cjs");
    expect(left.url).not.toBe(url);
    await tau.page.getByRole("group", { name: "Terminals" }).getByRole("button").first().click();
    await tau.says(`This terminal started in ${box.project}, not in the thread's folder.`);
    await tau.button(/^node server.cjs \d+: Running at/).click();
    await tau.choose("Show the details");
    await tau.page.getByRole("list", { name: "Left running by an agent" }).waitFor();
    await audit(tau, "a command that an agent left running");
    await tau.button(`Stop: ${left.name}`).click();
    await expect.poll(() => answerOf(left.url)).toBe("no answer");
  },
);
