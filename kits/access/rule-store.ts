// The remembered rules are in Tau's state folder, where no project can bring any and every bundled kit can read them.
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf, Refusal } from "tau/kit";
import { JsonFile } from "tau/kit/host";
import { type Rule, rule } from "./protocol.ts";

export const RULES_FILE = "approval-rules.json";

export class RuleStore {
  readonly #path: string;

  constructor(stateFolder: string) {
    this.#path = join(stateFolder, RULES_FILE);
  }

  /** A damaged file allows nothing. Saving a rule then reports the damage. */
  list(): Rule[] {
    try {
      return rulesIn(JsonFile.read(this.#path, "json"));
    } catch {
      return [];
    }
  }

  add(added: readonly Omit<Rule, "id">[]): void {
    const isNew = (rules: Rule[], { project, thread, grant }: Omit<Rule, "id">): boolean =>
      !rules.some((old) => old.project === project && old.thread === thread && isDeepStrictEqual(old.grant, grant));
    this.#change((rules) => [
      ...rules,
      ...added.filter((one) => isNew(rules, one)).map((one) => ({ id: crypto.randomUUID(), ...one })),
    ]);
  }

  remove(isRemoved: (rule: Rule) => boolean): void {
    if (this.list().some(isRemoved)) this.#change((rules) => rules.filter((one) => !isRemoved(one)));
  }

  #change(change: (rules: Rule[]) => Rule[]): void {
    try {
      JsonFile.edit(this.#path, "json", (_, document) => JSON.stringify({ rules: change(rulesIn(document)) }), 0o600);
    } catch (error) {
      throw new Refusal("failed", `The approval rules in ${this.#path} could not be saved: ${messageOf(error)}.`);
    }
  }
}

function rulesIn({ rules }: Record<string, unknown>): Rule[] {
  return Array.isArray(rules) ? rules.flatMap((one) => rule.safeParse(one).data ?? []) : [];
}
