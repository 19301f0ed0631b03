import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../.config/paths.ts";
import { audit, STILL } from "../support/audit.ts";
import { journey } from "../support/journey.ts";
import { hostPart, kitStatus, resultOf, use, writeKit } from "../support/kits.ts";

journey(
  "a kit from `tau kit new` passes its checks, and is installed, granted, used, edited live and removed",
  async ({ box, visit }) => {
    const folder = join(box.root, "Word Counter");
    const edit = (file: string, from: string, to: string) =>
      box.write(join(folder, file), readFileSync(join(folder, file), "utf8").replace(from, to));
    await box.tau("kit", "new", folder);
    expect((await box.attempt("kit", "new", folder)).stderr).toContain("already exists");
    for (const check of [["--test"], [inRoot("node_modules/typescript/bin/tsc")]])
      expect(await box.spawn(process.execPath, check, { cwd: folder }).ended).toMatchObject({
        code: 0,
        stdout: expect.not.stringContaining("error"),
      });

    const tau = await visit(undefined, STILL);
    await tau.palette("Install an extension…");
    await tau.focusIn(tau.page.getByRole("textbox", { name: "Source" }));
    await tau.page.keyboard.type(folder);
    await tau.page.getByRole("switch", { name: "Link the folder" }).click();
    await tau.button("Install").click();
    await tau.says("Give agents tools");
    await tau.says("Allowing it means full trust");
    await audit(tau, "a grant");
    await tau.button("Allow with full trust").click();
    await tau.says("Word counter is on.");
    await audit(tau, "an installed extension");
    await tau.palette("Show Word counter");
    await tau.says("Words counted: 0");
    await tau.say(use("count_words", { text: "one two three" }));
    await tau.shows("The tool gave: 3 words");
    await tau.says("Words counted: 3");
    await tau.settled();

    // An edit reloads the kit while a turn goes on.
    const release = box.model.hold("Keep going");
    await tau.say("Keep going");
    await tau.shows("Under way.");
    edit("view.tsx", "Words counted", "Words so far");
    edit("host.ts", "${words} words", "${words} words, exactly");
    await tau.says("Words so far: 3");
    release();
    await tau.shows("All done.");
    await tau.say(use("count_words", { text: "four" }));
    await tau.shows("1 words, exactly");
    await tau.says("Words so far: 4");

    edit("view.tsx", "export default", "export default =");
    await tau.says(/The extension Word counter has stopped\. view\.tsx:\d+: Unexpected "="/);
    edit("view.tsx", "export default =", "export default");
    await tau.says("Words so far: 4");

    edit("tau-extension.json", '"tools"', '"tools", "files"');
    await tau.says("The extension Word counter has changed, and stays off until you allow it again.");
    await expect.poll(() => box.processes("kit-process")).toEqual([]);
    await box.tau("kit", "grant", "--yes", "local.word-counter");
    await tau.says("Words so far: 4");

    await tau.say("/install");
    await tau.page.getByRole("group", { name: "Word counter" }).getByRole("button", { name: "Remove…" }).click();
    await tau.button("Remove").click();
    await tau.says("You have not installed any extensions.");
    await tau.press("Escape");
    await expect.poll(() => tau.page.locator("[role=tab], link[href*=word-counter]").count()).toBe(0);
    await expect.poll(() => [box.processes("kit-process"), readdirSync(join(box.state, "kits"))]).toEqual([[], []]);
    expect(await resultOf(box, use("count_words", { text: "gone" }))).toContain("not found");
    expect(existsSync(join(folder, "host.ts"))).toBe(true);
  },
);

journey(
  "no code of a global or project kit runs before the user allows it, or after it has changed",
  async ({ box, visit }) => {
    const ran = join(box.root, "ran");
    const trace = (part: string) =>
      `import { appendFileSync } from "node:fs"; appendFileSync(${JSON.stringify(ran)}, "${part} ");`;
    const parts = (name: string) => ({
      "host.ts": hostPart(`tool("${name}", () => "Used")`, trace(`${name}-host`)),
      "pi.ts": `${trace(`${name}-pi`)} export default () => {};`,
      "view.tsx": `document.body.dataset.${name} = "ran"; export default [];`,
      "styles.css": "h1 { display: none }",
    });
    const manifest = { permissions: ["files", "tools"] };
    writeKit(box, "global", parts("global"), manifest, join(box.home, ".tau/kits"));
    const own = writeKit(box, "own", parts("own"), manifest, join(box.project, ".tau/kits"));
    writeKit(box, "skin", { "styles.css": "h1 { display: none }" }, {}, join(box.project, ".tau/kits"));
    const tau = await visit();
    const fetched: string[] = [];
    tau.page.on("request", (request) => fetched.push(request.url()));
    await tau.page.reload();
    await tau.says("This project includes the extension own");
    await tau.say(use("own"));
    await tau.shows("The tool gave: Tool own not found");
    await tau.say("/reload");
    await tau.says("were reloaded");
    expect([
      existsSync(ran),
      existsSync(join(box.state, "kits")),
      fetched.filter((url) => url.includes("/kits/")),
    ]).toEqual([false, false, []]);
    expect(await box.tau("kit", "grant", "test.global")).toContain("does not run until you allow it");

    await tau.button("Review…").click();
    await tau.button("Allow with full trust").click();
    await tau.page.locator("body[data-own=ran]").waitFor();
    await tau.say(use("own", { again: true }));
    await tau.shows("The tool gave: Used");
    expect(new Set(readFileSync(ran, "utf8").trim().split(" "))).toEqual(new Set(["own-host", "own-pi"]));
    expect(await resultOf(box, use("own", { elsewhere: true }), "--cwd", box.home)).toContain("not found");

    box.write(join(own, "host.ts"), hostPart("", trace("changed")));
    await tau.says("The extension own has changed");
    await tau.page.locator("h1").waitFor();
    await box.tau("quit");
    expect(await kitStatus(box, "test.own")).toBe("ungranted");
    expect(await resultOf(box, use("own", { later: true }))).toContain("not found");
    expect(readFileSync(ran, "utf8")).not.toContain("changed");
  },
);

journey(
  "an install runs no scripts, a refused install keeps the old version, and a kit with only a stylesheet is a theme",
  async ({ box, visit }) => {
    const ran = join(box.root, "ran");
    const scripts = Object.fromEntries(
      ["preinstall", "install", "postinstall", "prepare"].map((name) => [name, `touch ${ran}`]),
    );
    const sepia = writeKit(box, "sepia", {
      "styles.css": ":root { --ground: rgb(240 230 210); }",
      "package.json": JSON.stringify({ scripts }),
    });
    for (const step of ["init -q", "add .", "commit -qm Start", "tag v1"]) box.git("-C", sepia, ...step.split(" "));
    const tau = await visit();
    const ground = () => expect.poll(() => tau.page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    await tau.button("Files").waitFor();
    await tau.say(`/install file://${sepia}#v1`);
    await tau.says("sepia is installed.");
    await ground().toBe("rgb(240, 230, 210)");

    const refusal = async (source: string) => {
      const { code, stderr } = await box.attempt("kit", "install", source);
      expect(code).not.toBe(0);
      return stderr;
    };
    expect(await refusal(writeKit(box, "fake", { "styles.css": "" }, { id: "tau.access" }))).toContain(
      "The id tau.access is reserved",
    );
    expect(await refusal(writeKit(box, "sepia2", {}, { id: "test.sepia", styles: "../sepia/styles.css" }))).toContain(
      "styles must be a file inside",
    );
    expect(await refusal(writeKit(box, "greedy", { "host.ts": "" }, { permissions: ["root"] }))).toContain(
      "permissions.0 must be one of",
    );
    expect(await refusal(box.project)).toContain("tau-extension.json: it is missing");
    expect(await refusal("a b; touch x")).toContain("is not an npm package");
    expect(await refusal(`file://${sepia}#v2`)).toContain("git failed");
    expect([readdirSync(join(box.home, ".tau/kits")), existsSync(ran)]).toEqual([["test.sepia"], false]);

    await box.tau("kit", "off", "test.sepia");
    await ground().not.toBe("rgb(240, 230, 210)");
    await box.tau("kit", "on", "test.sepia");
    await ground().toBe("rgb(240, 230, 210)");
    await box.tau("kit", "remove", "test.sepia");
    await ground().not.toBe("rgb(240, 230, 210)");
    expect(readdirSync(join(box.home, ".tau/kits"))).toEqual([]);
  },
);
