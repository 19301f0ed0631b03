import type { Call } from "../common/host-api.ts";

export { askToFillIn } from "./form.ts";

const oneLine = (given: string): string => given.replaceAll(/\s+/g, " ").trim();

export interface Choosing extends Pick<Parameters<Call["ask"]>[0], "title" | "message" | "multiple"> {
  readonly options?: readonly { readonly label: string; readonly description?: string }[] | null;
}

/** Puts a model's question, with its options if it has any. Gives a line for each label or typed answer, or `undefined` if it is dismissed. */
export async function askToPick(ask: Call["ask"], { options, ...asked }: Choosing): Promise<string[] | undefined> {
  const shown = (options ?? []).map(({ label, description = "" }) =>
    [label, description].map(oneLine).filter(Boolean).join("\n"),
  );
  const { title, message } = asked;
  const answer = await ask(
    shown.length > 0 ? { ...asked, kind: "select", options: shown, freeText: true } : { kind: "input", title, message },
  );
  if (typeof answer !== "string") return undefined;
  // The model knows its own descriptions.
  const labelled = shown.reduce(
    (left, option) => left.replace(`\n${option}\n`, () => `\n${option.split("\n")[0]}\n`),
    `\n${answer}\n`,
  );
  return labelled.slice(1, -1).split("\n");
}
