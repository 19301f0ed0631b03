import { kitState, StoredValue } from "tau/kit/view";
import * as z from "zod/mini";

/** Where this device is in the guide. It is stored, so that a reload or a sign-in elsewhere loses nothing. */
export const progress = kitState(({ storage }, { signal }) => {
  /** `null` until Tau has found out whether the user is new, or the user has opened or closed the guide. */
  const closed = new StoredValue(storage, "tau.onboarding/seen", z.nullable(z.boolean()), null, signal);
  /** 0 is the introduction. */
  const step = new StoredValue(storage, "tau.onboarding/step", z.int(), 0, signal);
  return {
    closed,
    step,
    finish(): void {
      closed.set(true);
      step.set(0);
    },
  };
});
