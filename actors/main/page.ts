// The page's first script. It sends its requests so that the host answers while the larger script loads.
import { waitFor } from "xstate";
import { statusOf } from "../../machines/client/link/connection.ts";
import { formatWhen } from "../../ui/format.ts";
import { connection } from "./page-link.ts";

/** Running the workbench's script delays the welcome and the first requests, so it waits this long for the welcome. */
const WELCOME_PATIENCE_MS = 60;

const welcomed = waitFor(connection, (snapshot) => statusOf(snapshot) !== "connecting", {
  timeout: WELCOME_PATIENCE_MS,
});
// It rejects when the time is up, and the workbench starts in either case.
void Promise.allSettled([welcomed]).then(() => {
  void import("./page-workbench.tsx");
  // Formatting the first date takes 30 ms, so it is done while that script is being compiled.
  formatWhen(Date.now());
});
