import { hash, randomBytes } from "node:crypto";
import type { Clock } from "../../../machines/protocol/clock.ts";
import type { Credential } from "../../../machines/protocol/frames.ts";
import type { Database } from "./database.ts";

const CODE_LIFETIME_MS = 86_400_000;

export function newSecret(): string {
  return randomBytes(24).toString("base64url");
}

export function digest(secret: string): string {
  return hash("sha256", secret);
}

/** The browsers that have signed in, and the links by which one can. Only hashes are stored. */
export class Devices {
  readonly #database: Database;
  readonly #clock: Clock;

  constructor(database: Database, clock: Clock) {
    this.#database = database;
    this.#clock = clock;
  }

  issueCode(): string {
    const code = newSecret();
    const now = this.#clock.now();
    this.#database.transaction(() => {
      this.#database.run("DELETE FROM sign_in_codes WHERE expires_at <= ?", now);
      this.#database.run("INSERT INTO sign_in_codes VALUES (?, ?)", digest(code), now + CODE_LIFETIME_MS);
    });
    return code;
  }

  /** A good code is used up and signs in the token that came with it, so a hello whose answer got lost can be repeated. */
  admits({ token, code }: Credential): boolean {
    const now = this.#clock.now();
    if (code !== undefined) {
      this.#database.transaction(() => {
        const used = this.#database.run(
          "DELETE FROM sign_in_codes WHERE code_hash = ? AND expires_at > ?",
          digest(code),
          now,
        );
        if (used) this.#database.run("INSERT OR IGNORE INTO devices VALUES (?, ?)", digest(token), now);
      });
    }
    return this.#database.get("SELECT 1 FROM devices WHERE token_hash = ?", digest(token)) !== undefined;
  }
}
