import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { hostPart, installKit, resultOf, use, writeKit } from "../support/kits.ts";
import { bridged } from "../support/pi-terminal.ts";

// The limit is that of a new user namespace, so no other process is affected.
for (const limit of ["max_inotify_watches", "max_inotify_instances"])
  bridged(`with ${limit} used up, changes on disk are still seen`, async ({ box, pi, visit }) => {
    box.git("init", "-q", "-b", "main");
    box.git("commit", "-q", "--allow-empty", "-m", "Start");
    const { id, path } = box.session((session) => session.user("Hello").reply("Hello."));
    box.prefix = ["unshare", "-Ur", "sh", "-c", `echo 0 > /proc/sys/user/${limit} && exec "$@"`, "sh"];
    await box.host();
    box.prefix = [];
    const tau = await visit(id);

    await tau.button("Branch: main").waitFor();
    box.git("switch", "-qc", "other");
    await tau.button("Branch: other").waitFor();

    const added = box.session((session) => session.user("Written by another program").reply("Yes."));
    await tau.list.getByText("Written by another program").waitFor();
    rmSync(added.path);
    await tau.list.getByText("Written by another program").waitFor({ state: "detached" });

    box.config("{ not JSON");
    await tau.says(/config\.json/);
    box.config({});

    const part = (answer: string) => ({ "host.ts": hostPart(`tool("ask", () => "${answer}")`) });
    await installKit(box, "asked", part("before"), { permissions: ["tools"] });
    expect(await resultOf(box, use("ask"))).toBe("before");
    writeKit(box, "asked", part("after the edit"), { permissions: ["tools"] });
    await expect.poll(() => resultOf(box, use("ask"))).toBe("after the edit");

    await (await pi("--session", path)).shows("Shared with Tau");

    expect((await box.attempt("doctor")).stdout).toContain("fs.inotify.max_user_watches");
    const log = readFileSync(join(box.state, "host.log"), "utf8").split("\n");
    expect(log.filter((line) => /ENOSPC|EMFILE/.test(line))).toEqual([expect.stringContaining("no file watches left")]);
  });
