import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import { draftIs, hand, more, option, textFile } from "../support/composing.ts";
import { journey } from "../support/journey.ts";

journey(
  "Prompt Stash: a stashed draft and its file survive days with the kit off, and can be restored in another thread",
  async ({ box, visit }) => {
    box.session((session) => session.user("Elsewhere").reply("Ready"));
    const tau = await visit(undefined, STILL);
    const keptFiles = () =>
      expect.poll(() =>
        tau.page.evaluate(async () => {
          const done = <Result>(request: IDBRequest<Result>) =>
            new Promise<Result>((resolve) => request.addEventListener("success", () => resolve(request.result)));
          return done((await done(indexedDB.open("keyval-store"))).transaction("keyval").objectStore("keyval").count());
        }),
      );
    await tau.list.waitFor();
    await tau.press("Control+Alt+s");
    await tau.says("The stash is empty.");
    await tau.composer.fill("Read");
    await hand(tau, "paste", [textFile("notes.txt", "stashed notes"), textFile("dropped.txt", "unwanted")]);
    await draftIs(tau, "Read [notes.txt] [dropped.txt] ");
    await tau.press("Backspace", "Backspace", "Control+s");
    await draftIs(tau, "");
    await tau.composer.fill("A second thought");
    await more(tau, "Stash", "Stash this draft");
    await draftIs(tau, "");
    await keptFiles().toBe(2);

    // The page's tidying takes the file that nothing names, and no other.
    await box.tau("kit", "off", "tau.prompt-stash");
    await tau.page.clock.install({ time: Date.now() + 3 * 86_400_000 });
    await tau.page.reload();
    await tau.list.getByText("Elsewhere").click();
    await tau.page.clock.fastForward(31_000);
    await keptFiles().toBe(1);
    await box.tau("kit", "on", "tau.prompt-stash");

    await tau.composer.fill("Compare");
    await hand(tau, "paste", [textFile("notes.txt", "newer notes")]);
    await draftIs(tau, "Compare [notes.txt] ");
    await more(tau, "Stash", "Restore a prompt…");
    await option(tau, "A second thought").waitFor();
    await audit(tau, "the stash");
    await tau.pick("Read");
    await draftIs(tau, "Compare [notes.txt] \n\nRead [notes 2.txt] ");
    await tau.composer.press("Enter");
    await tau.shows("You said: Compare");
    const paths = [...box.model.requests[0]!.prompt.matchAll(/^Attached file: (.*)$/gm)];
    expect(paths.map(([, path]) => readFileSync(path!, "utf8"))).toEqual(["newer notes", "stashed notes"]);

    await tau.palette("Discard a stashed", "A second");
    // Chords work while a toast has the keyboard.
    await tau.button("Undo").press("ControlOrMeta+k");
    await tau.focusIn(tau.page.getByRole("dialog", { name: "Command palette" }));
    await tau.press("Escape");
    await tau.button("Undo").click();
    await tau.palette("Restore a stashed", "A second");
    await draftIs(tau, "A second thought");
  },
);
