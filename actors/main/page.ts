// The page's first script. The host answers what it asks for while the workbench's larger one is loaded and run.
import { waitFor } from "xstate";
import { statusOf } from "../../machines/client/link/connection.ts";
import { formatWhen } from "../../ui/format.ts";
import { connection } from "./page-link.ts";

/** Running the workbench's script holds up the welcome, and so the first requests. A far host is not waited for. */
const WELCOME_PATIENCE_MS = 60;

const welcomed = waitFor(connection, (snapshot) => statusOf(snapshot) !== "connecting", {
  timeout: WELCOME_PATIENCE_MS,
});
// It rejects when the time is up, and the workbench starts in either case.
void Promise.allSettled([welcomed]).then(() => {
  void import("./page-workbench.tsx");
  // The first date takes 30 ms to format, which are to spare while that script is compiled.
  formatWhen(Date.now());
});
