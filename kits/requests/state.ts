import { logInPage } from "tau/kit";
import { kitState } from "tau/kit/view";
import { Known } from "./known.ts";

export const known = kitState((workbench, life) => {
  const state = new Known();
  // No start waits for it. If the host is away by then, the user's own actions still ask.
  import("./following.ts").then(
    ({ follow }) => life.signal.aborted || follow(workbench, life, state),
    logInPage("Pull requests could not be followed"),
  );
  return state;
});
