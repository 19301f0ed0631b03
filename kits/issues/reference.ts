/** What a user has typed or pasted to name an issue or a request. */
export interface Reference {
  readonly number: number;
  /** Known from `!12` or an address. GitHub and Gitea number both kinds together, and GitLab apart. */
  readonly isRequest: boolean;
  /** Both are given by an address. */
  readonly host?: string;
  readonly repository?: string;
}

const PATH =
  /^\/((?:[\w.~+@()-]+\/)+?[\w.~+@()-]+?)(?:\/-)?\/(issues|work_items|pulls?|merge_requests)\/(\d{1,9})(?:\/.*)?$/;

export function parseReference(given: string): Reference | undefined {
  const text = given.trim();
  const [, sigil, digits] = /^([#!]?)(\d{1,9})$/.exec(text) ?? [];
  if (digits) return { number: Number(digits), isRequest: sigil === "!" };
  const url = /^https?:\/\/\S+$/i.test(text) ? URL.parse(text) : null;
  const [, repository, kind = "", number] = PATH.exec(url?.pathname ?? "") ?? [];
  if (!url || !repository) return undefined;
  const host = url.hostname.replace(/^www\./, "");
  return { number: Number(number), isRequest: /^(pull|merge)/.test(kind), host, repository };
}
