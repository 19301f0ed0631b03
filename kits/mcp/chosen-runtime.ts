import { Store } from "tau/kit/view";

/** The runtime whose set-up the page shows. It outlasts the page, which is drawn anew for each project. */
export const chosenRuntime = new Store("pi");
