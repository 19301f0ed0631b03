import { app, dialog } from "electron";
import type { Actor } from "xstate";
import type { Store } from "../../machines/client/store.ts";
import { createActorWith } from "../../machines/effects.ts";
import type { QuitQuestion } from "../../machines/protocol/window.ts";
import { type QuitEvent, type QuitIntent, quitMachine } from "../../machines/window/quit.ts";
import { realClock } from "../system/clock.ts";
import type { Frame } from "./frame.ts";
import type { HostKeeper } from "./host-keeper.ts";
import { relaunch } from "./relaunch.ts";
import { installUpdate } from "./updater.ts";

function exit(intent: QuitIntent): void {
  if (intent === "relaunch") return relaunch();
  if (intent !== "update") return app.quit();
  const failed = (error: Error): void => {
    dialog.showErrorBox("The update was not installed", error.message);
    relaunch();
  };
  installUpdate(failed).catch(failed);
}

function askNatively({ title, text, stop, leave }: QuitQuestion, report: (event: QuitEvent) => void): () => void {
  const over = new AbortController();
  const buttons = ["Cancel", stop, ...(leave ? [leave] : [])];
  void dialog
    .showMessageBox({ type: "warning", message: title, detail: text, buttons, cancelId: 0, signal: over.signal })
    .then(({ response }) =>
      report({ type: "answered", answer: (["cancel", "stop", "leave"] as const)[response] ?? "cancel" }),
    );
  return () => over.abort();
}

/** `asked` is the question that the page is to show. */
export function quitActor(
  host: HostKeeper,
  frame: Frame,
  asked: Store<QuitQuestion | undefined>,
): Actor<typeof quitMachine> {
  return createActorWith(
    quitMachine,
    {
      survey(report) {
        // Without an answer, the machine's deadline asks the user.
        host.survey().then((survey) => report({ type: "surveyed", ...survey }), console.error);
        return () => {};
      },
      question(report, question) {
        if (!frame.page) return askNatively(question, report);
        asked.set(question);
        frame.actor.send({ type: "show" });
        return () => asked.set(undefined);
      },
      closeWindow: () => frame.close(),
      stopHost: (intent) => host.stop(intent),
      // This runs after the machine's last step, so that `before-quit` finds the machine done.
      exit: (intent) => void setImmediate(() => exit(intent)),
    },
    { clock: realClock },
  );
}
