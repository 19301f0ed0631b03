import { Store } from "tau/kit/view";

/** The thread whose panel lists only the changed files. */
export const changedViewOf = new Store<string | undefined>(undefined);
