import * as z from "zod/mini";

export const refusalCode = z.enum(["not-found", "invalid", "forbidden", "busy", "failed", "disconnected"]);
export type RefusalCode = z.infer<typeof refusalCode>;

/** The error with which an actor refuses a message. It crosses the link as it is, so write its message for the user. */
export class Refusal extends Error {
  readonly code: RefusalCode;

  constructor(code: RefusalCode, message: string) {
    super(message);
    this.code = code;
  }

  /** Whether an error is a refusal with one of these codes. `disconnected` means that the link to the actor was lost. */
  static is(error: unknown, ...codes: readonly RefusalCode[]): boolean {
    return error instanceof Refusal && codes.includes(error.code);
  }

  /** Gives a `catch` handler that passes over refusals with these codes, and throws any other error again. */
  static ignore(...codes: readonly RefusalCode[]): (error: unknown) => undefined {
    return (error) => {
      if (!Refusal.is(error, ...codes)) throw error;
    };
  }

  /** Parses `value`, or refuses it with the first field that is wrong. */
  static unlessValid<Value>(schema: z.ZodMiniType<Value>, value: unknown, what: string): Value {
    const result = schema.safeParse(value);
    if (result.success) return result.data;
    const issue = result.error.issues[0];
    const field = issue?.path.length ? ` (${issue.path.join(".")})` : "";
    throw new Refusal("invalid", `Invalid ${what}${field}: ${issue?.message}`);
  }
}

/** Returns the message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function refusalOf(error: unknown): Refusal {
  return error instanceof Refusal ? error : new Refusal("failed", messageOf(error));
}

export function isDisconnected(error: unknown): boolean {
  return Refusal.is(error, "disconnected");
}
