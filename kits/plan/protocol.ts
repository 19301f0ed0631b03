import * as z from "zod/mini";

export const PLAN_MODE = "plan";
export const PLAN_TOOL = "propose_plan";

/** With its JSON escapes, it still fits what a transcript keeps of a call's input. */
const MAX_PLAN_LENGTH = 15_000;

export const proposal = z.object({
  plan: z
    .string()
    .check(
      z.minLength(1),
      z.maxLength(MAX_PLAN_LENGTH, "a plan can be up to 15,000 characters long"),
      z.describe("The plan, in Markdown"),
    ),
});
