import { hash, randomBytes } from "node:crypto";
import type { Terms } from "../../../machines/host/pairing.ts";
import type { Clock } from "../../../machines/protocol/clock.ts";
import type { Device } from "../../../machines/protocol/connections.ts";
import { unusedName } from "../../../machines/protocol/device-names.ts";
import type { Grant } from "../../../machines/protocol/frames.ts";
import type { Database } from "./database.ts";

export const DEFAULT_IDLE_DAYS = 90;
const DAY_MS = 86_400_000;
const CODE_LIFETIME_MS = DAY_MS;
const IS_LIVE = `(idle_days IS NULL OR used_at + idle_days * ${DAY_MS} > ?)`;
const LIVE = `SELECT id, kind, name, access, idle_days AS idleDays, created_at AS createdAt, used_at AS usedAt,
  changed_at AS changedAt FROM devices WHERE ${IS_LIVE}`;

export function newSecret(): string {
  return randomBytes(24).toString("base64url");
}

export function digest(secret: string): string {
  return hash("sha256", secret);
}

/** Paired devices, the browsers that have signed in, and the links by which one can. Only hashes are stored. */
export class Devices {
  readonly #database: Database;
  readonly #clock: Clock;

  constructor(database: Database, clock: Clock) {
    this.#database = database;
    this.#clock = clock;
  }

  /** In this and the following methods, a device whose token has expired counts as missing. */
  list(): Device[] {
    return this.#database.all<Device>(`${LIVE} ORDER BY rowid`, this.#clock.now());
  }

  get(id: string): Device | undefined {
    return this.#database.get<Device>(`${LIVE} AND id = ?`, this.#clock.now(), id);
  }

  withToken(token: string): Device | undefined {
    return this.#database.get<Device>(`${LIVE} AND token_hash = ?`, this.#clock.now(), digest(token));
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

  voidCodes(): void {
    this.#database.run("DELETE FROM sign_in_codes");
  }

  /** Uses up a sign-in code. If it was good, `browser` is the owner's from now on. */
  redeem(code: string, browser?: { token: string; name: string }): void {
    this.#database.transaction(() => {
      const sql = "DELETE FROM sign_in_codes WHERE code_hash = ? AND expires_at > ?";
      if (this.#database.run(sql, digest(code), this.#clock.now()) && browser)
        this.#add(browser.token, { kind: "browser", name: browser.name, access: "owner", idleDays: DEFAULT_IDLE_DAYS });
    });
  }

  pair(name: string, companion: string | undefined, terms: Terms): { device: Device; grant: Grant } {
    const add = (kind: Device["kind"], called: string): { device: Device; token: string } => {
      const token = newSecret();
      return { device: this.#add(token, { kind, name: called, ...terms }), token };
    };
    return this.#database.transaction(() => {
      const { device, token } = add("paired", name);
      const companionToken = companion === undefined ? undefined : add("companion", companion).token;
      return { device, grant: { device: device.id, access: terms.access, token, companionToken } };
    });
  }

  save({ id, name, access, idleDays, usedAt, changedAt }: Device): void {
    const sql = "UPDATE devices SET name = ?, access = ?, idle_days = ?, used_at = ?, changed_at = ? WHERE id = ?";
    this.#database.run(sql, name, access, idleDays, usedAt, changedAt, id);
  }

  remove(id: string): void {
    this.#database.run("DELETE FROM devices WHERE id = ?", id);
  }

  /** A known token keeps its access, so no sign-in code can make a paired device an owner. */
  #add(token: string, given: Pick<Device, "kind" | "name" | "access" | "idleDays">): Device {
    const { kind, access, idleDays } = given;
    const name = unusedName(given.name, this.list());
    const [id, now] = [randomBytes(6).toString("hex"), this.#clock.now()];
    this.#database.run(`DELETE FROM devices WHERE NOT ${IS_LIVE}`, now);
    const sql = "INSERT OR IGNORE INTO devices VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)";
    this.#database.run(sql, id, digest(token), kind, name, access, idleDays, now, now);
    return { id, ...given, name, createdAt: now, usedAt: now, changedAt: null };
  }
}
