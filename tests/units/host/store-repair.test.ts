import * as fs from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { expect, test, vi } from "vitest";
import { backupsOf } from "../../../actors/host/store/backup-files.ts";
import { checkStore, writeBackup } from "../../../actors/host/store/backup.ts";
import { Database } from "../../../actors/host/store/database.ts";
import { migrate, MIGRATIONS } from "../../../actors/host/store/migrations.ts";
import { openStore, repairIfDamaged } from "../../../actors/host/store/open.ts";
import { repairStore, setAsideStores } from "../../../actors/host/store/repair/repair.ts";
import { repairsIn, repairWarnings } from "../../../actors/host/store/repair/report.ts";
import { saveLayout } from "../../../actors/host/store/repair/schema.ts";
import { Listing, stampOf } from "../../../actors/indexer/listing.ts";
import { Random } from "../../support/random.ts";
import { scratchFolder } from "../../support/scratch.ts";

const crash = vi.hoisted(() => ({ atRename: Infinity }));
vi.mock("node:fs", async (original) => {
  const real = await original<typeof fs>();
  const renameSync: typeof real.renameSync = (from, to) => {
    if (crash.atRename-- === 0) throw new Error("crashed");
    real.renameSync(from, to);
  };
  return { ...real, renameSync };
});

const PAGE = 4096;
const HOUR = 3_600_000;
const NOW = Date.parse("2026-01-02");
const TABLES = ["threads", "prompts", "transcript_items", "devices", "kit_folders", "kit_values", "memos", "receipts"];
type Row = Record<string, string | number | null>;

/** A store with enough rows for trees of several levels, and for values that overflow their pages. */
function filledStore({ migrations = MIGRATIONS, threads = 60 } = {}) {
  const folder = scratchFolder();
  const path = join(folder, "store.sqlite");
  const database = new Database(path);
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF");
  migrate(database, migrations);
  if (migrations.length > 6) saveLayout(path, database);
  database.transaction(() => {
    for (let n = 0; n < threads; n++) {
      const id = `thread-${n}`;
      const sql =
        "INSERT INTO threads (id, runtime, journal, cwd, title, updated_at, access) VALUES (?1, 'codex', ?1, '/p', ?2, 1, 'full')";
      database.run(sql, id, `Title ${n} ${"é".repeat(40)}`);
      const content = JSON.stringify({ id: `prompt-${n}`, text: `Do ${n}` });
      database.run("INSERT INTO prompts VALUES (?, ?, 1, 'waiting', ?, NULL, 1, NULL)", `prompt-${n}`, id, content);
      for (const number of [1, 2]) {
        const item = JSON.stringify({ kind: "assistant", text: "word ".repeat(n % 10 === 0 ? 1200 : 20) });
        database.run("INSERT INTO transcript_items VALUES (?, ?, 0, ?, NULL)", id, number, item);
      }
      database.run("INSERT INTO kit_values VALUES ('kit', ?, ?)", id, JSON.stringify("v".repeat(n * 25)));
    }
    for (const id of ["phone", "tablet"])
      database.run("INSERT INTO devices VALUES (?1, ?1, 'paired', ?1, 'write', NULL, 1, 1, NULL)", id);
    database.run("INSERT INTO kit_folders VALUES ('/kit', 'installed', NULL, 'kit', NULL, 'granted', 1)");
    database.run(`INSERT INTO memos VALUES ('network', '{"lan":true}')`);
    database.run("INSERT INTO receipts VALUES ('command', NULL, 1)");
  });
  const folders = { pi: { agentDir: folder, sessionsDir: join(folder, "sessions") }, trash: join(folder, "trash") };
  const pagesOf = (name: string, type = "%") =>
    database
      .all<{ pageno: number }>("SELECT pageno FROM dbstat WHERE name = ? AND pagetype LIKE ?", name, type)
      .map(({ pageno }) => pageno);
  const repaired = () => {
    repairIfDamaged(path, folders, NOW);
    return openStore(path);
  };
  return { folder, path, database, folders, pagesOf, repaired };
}

function rowsOf(database: Database, tables = TABLES) {
  const sql = (table: string) =>
    `SELECT * FROM ${table} ${table === "memos" ? "WHERE key = 'network'" : ""} ORDER BY 1, 2`;
  return Object.fromEntries(tables.map((table) => [table, database.all<Row>(sql(table)).map((row) => ({ ...row }))]));
}

function overwrite(path: string, from: number, length: number, byte = 0) {
  fs.writeFileSync(path, fs.readFileSync(path).fill(byte, from, from + length));
}

function wipe(path: string, pages: readonly number[]) {
  for (const page of pages) overwrite(path, (page - 1) * PAGE, PAGE);
}

/** What happens after a backup, and must not be undone by it. */
function moveOn(database: Database) {
  database.exec(`
    UPDATE threads SET access = 'ask';
    UPDATE prompts SET state = 'done', content = NULL, fate = '{"kind":"completed"}' WHERE rowid % 2;
    INSERT INTO transcript_items SELECT thread, 3, 0, json_object('kind', 'user', 'prompt', id), NULL FROM prompts WHERE rowid % 2;
    DELETE FROM devices WHERE id = 'phone';
    UPDATE kit_folders SET seal = NULL;
    DELETE FROM kit_values WHERE key = 'thread-1';
    UPDATE memos SET value = '{"lan":false}'`);
}

function expectNothingCameBack(database: Database) {
  const found = (sql: string) => database.all(sql);
  expect(found("SELECT id FROM threads WHERE access NOT IN ('ask', 'read-only')")).toEqual([]);
  expect(found("SELECT id FROM prompts WHERE state != 'done' AND substr(id, 8) % 2 = 0")).toEqual([]);
  expect(found("SELECT id FROM devices WHERE id = 'phone'")).toEqual([]);
  expect(found("SELECT folder FROM kit_folders WHERE seal IS NOT NULL")).toEqual([]);
  expect(found("SELECT key FROM kit_values WHERE key = 'thread-1'")).toEqual([]);
  expect(found("SELECT key FROM memos WHERE key = 'network' AND value ->> 'lan'")).toEqual([]);
}

type Store = ReturnType<typeof filledStore>;
const HARMLESS: [string, (store: Store) => [number, number]][] = [
  ["an index", ({ pagesOf }) => [(pagesOf("sqlite_autoindex_prompts_1")[0]! - 1) * PAGE, 512]],
  ["the header", () => [0, 100]],
  ["the format number", () => [60, 4]],
  ["the whole first page", () => [0, PAGE]],
  ["a page of the schema", ({ pagesOf }) => [(pagesOf("sqlite_schema", "leaf")[0]! - 1) * PAGE, PAGE]],
  ["the root of a table", ({ pagesOf }) => [(pagesOf("transcript_items", "internal")[0]! - 1) * PAGE, PAGE]],
];

test.each(HARMLESS.flatMap((one) => [6, MIGRATIONS.length].map((format) => [one[0], format, one[1]] as const)))(
  "damage to %s of a store in format %i loses no row",
  (_, format, place) => {
    const store = filledStore({ migrations: MIGRATIONS.slice(0, format) });
    const [before, [from, length]] = [rowsOf(store.database), place(store)];
    store.database.close();
    overwrite(store.path, from, length, 0xff);
    const damaged = fs.readFileSync(store.path);
    const database = store.repaired();
    expect(rowsOf(database)).toEqual({
      ...before,
      threads: before.threads!.map((row) => ({ added_folders: "[]", ...row })),
    });
    expect(database.version).toBe(MIGRATIONS.length);
    expect(repairWarnings(database).warnings).toEqual([expect.stringContaining("Nothing was lost.")]);
    expect(fs.readFileSync(setAsideStores(store.path)[0]!).equals(damaged)).toBe(true);
  },
);

test("a store in a newer format is refused and left untouched, even if it is damaged", () => {
  const { path, database, repaired } = filledStore();
  database.exec("PRAGMA user_version = 999");
  saveLayout(path, database);
  database.close();
  for (const length of [0, 100]) {
    overwrite(path, 0, length);
    const before = fs.readFileSync(path);
    expect(repaired).toThrow("written by a newer Tau (format 999");
    expect(fs.readFileSync(path).equals(before)).toBe(true);
  }
});

test("a lost page loses only its own rows, and the warning counts them and names each of their threads once", () => {
  const { path, database, pagesOf, repaired } = filledStore();
  const page = pagesOf("transcript_items", "leaf")[0]!;
  const { ncell } = database.get<{ ncell: number }>("SELECT ncell FROM dbstat WHERE pageno = ?", page)!;
  database.close();
  wipe(path, [page]);
  const after = repaired();
  expect(rowsOf(after).transcript_items).toHaveLength(120 - ncell);
  const { warnings, shown } = repairWarnings(after);
  expect(warnings[0]).toContain(`other than Pi: ${ncell} lost. These transcripts are incomplete: “Title 0 `);
  shown();
  expect(repairWarnings(after).warnings).toEqual([]);
});

test("prompts on a page whose list of rows is damaged are recovered and held", () => {
  const { path, database, pagesOf, repaired } = filledStore({ threads: 3 });
  const [page] = pagesOf("prompts");
  database.close();
  overwrite(path, (page! - 1) * PAGE, 512);
  expect(rowsOf(repaired()).prompts!.map(({ state }) => state)).toEqual(["held", "held", "held"]);
});

test.each([6, MIGRATIONS.length])(
  "a backup in format %i restores missing rows, but restarts no work and restores no permission",
  (format) => {
    const { path, database, pagesOf, repaired } = filledStore({ migrations: MIGRATIONS.slice(0, format) });
    writeBackup(path, NOW - HOUR);
    migrate(database);
    moveOn(database);
    const pages = ["threads", "prompts", "devices", "kit_folders", "kit_values", "memos"].flatMap((name) =>
      pagesOf(name),
    );
    database.close();
    wipe(path, pages);
    const after = repaired();
    expectNothingCameBack(after);
    const rows = rowsOf(after);
    expect(rows.threads!.filter(({ access, cwd }) => access === "read-only" && cwd === "/p")).toHaveLength(60);
    expect(rows.prompts!.filter(({ state }) => state === "held")).toHaveLength(30);
    expect(rows.kit_folders).toMatchObject([{ gates: 1, seal: null }]);
  },
);

test("a missing store is restored from the older backup when the newer one is damaged", () => {
  const { path, database, repaired } = filledStore();
  for (const hours of [60, 40, 3, 2, 1]) writeBackup(path, NOW - hours * HOUR);
  expect(backupsOf(path).map(({ at }) => (NOW - at) / HOUR)).toEqual([1, 40]);
  database.close();
  fs.rmSync(path);
  wipe(backupsOf(path)[0]!.path, [1]);
  const rows = rowsOf(repaired());
  expect([rows.transcript_items!.length, rows.devices]).toEqual([120, []]);
  expect(new Set(rows.prompts!.map(({ state }) => state))).toEqual(new Set(["done"]));
});

test("a table that the repair does not know is salvaged, but never filled from a backup", () => {
  const migrations = [...MIGRATIONS, "CREATE TABLE later (id INTEGER PRIMARY KEY, work TEXT NOT NULL) STRICT"];
  const { path, database, folders, pagesOf } = filledStore({ migrations });
  for (let n = 0; n < 3; n++) database.run("INSERT INTO later (work) VALUES (?)", "w".repeat(3000));
  writeBackup(path, NOW - HOUR);
  const page = pagesOf("later", "leaf")[1]!;
  database.close();
  wipe(path, [page]);
  repairStore(path, folders, NOW, migrations);
  expect(rowsOf(new Database(path), ["later"]).later!.map(({ id }) => id)).toEqual([1, 3]);
});

test("threads that have lost their rows are recovered as read-only, but a later session is not made read-only", () => {
  const { folder, path, database, folders, pagesOf, repaired } = filledStore({ threads: 1 });
  const session = (into: string, id: string, at: number) => {
    const header = { type: "session", version: 3, id, timestamp: new Date(at).toISOString(), cwd: "/p" };
    const named = { type: "session_info", id: "1", parentId: null, name: id };
    fs.mkdirSync(into, { recursive: true });
    fs.writeFileSync(join(into, `${id}.jsonl`), `${JSON.stringify(header)}\n${JSON.stringify(named)}\n`);
    return stampOf(join(into, `${id}.jsonl`))!;
  };
  const before = session(folder, "before", NOW - HOUR);
  session(folders.trash, "deleted", NOW - HOUR);
  new Listing(database).add([before]);
  const pages = pagesOf("threads");
  database.close();
  wipe(path, pages);
  const after = repaired();
  const listing = new Listing(after);
  expect(listing.isCurrent(before)).toBe(false);
  listing.add([before, session(folder, "later", NOW + HOUR)]);
  expect(rowsOf(after).threads!.map(({ id, access, trashed_at }) => [id, access, trashed_at])).toEqual([
    ["before", "read-only", null],
    ["deleted", "read-only", NOW],
    ["later", "default", null],
    ["thread-0", "read-only", null],
  ]);
});

/** The files as a host that is killed leaves them, with the last transactions in the log alone. */
function killed({ path, database }: Store) {
  const files = ["", "-wal"].map((part) => [path + part, fs.readFileSync(path + part)] as const);
  database.close();
  for (const [name, bytes] of files) fs.writeFileSync(name, bytes);
}

test.each([
  ["header", 0],
  ["first frame", 32 + 24 + 2000],
])("damage to the write-ahead log's %s does not undo the transactions after it", (_, at) => {
  const store = filledStore();
  store.database.emptyWal();
  moveOn(store.database);
  killed(store);
  overwrite(`${store.path}-wal`, at, 8, 0xaa);
  const after = store.repaired();
  expectNothingCameBack(after);
  expect(rowsOf(after).transcript_items).toHaveLength(150);
});

test("a write-ahead log whose last write is incomplete does not count as damaged", () => {
  const store = filledStore();
  moveOn(store.database);
  killed(store);
  const wal = `${store.path}-wal`;
  overwrite(wal, fs.statSync(wal).size - 100, 100, 0xaa);
  store.repaired();
  expect(setAsideStores(store.path)).toEqual([]);
});

test.each([0, 1, 2, 3])("a crash before rename number %i of a repair loses nothing", (rename) => {
  const store = filledStore();
  const page = store.pagesOf("sqlite_autoindex_receipts_1")[0]!;
  store.database.emptyWal();
  moveOn(store.database);
  const before = rowsOf(store.database);
  killed(store);
  wipe(store.path, [page]);
  crash.atRename = rename;
  expect(store.repaired).toThrow("crashed");
  const after = store.repaired();
  expect(rowsOf(after)).toEqual(before);
  expect(
    repairsIn(after)
      .read()
      ?.map(({ setAside }) => setAside),
  ).toEqual(setAsideStores(store.path));
});

test("the check before a backup finds damage inside a long value, which SQLite does not see", () => {
  const { path, database, pagesOf } = filledStore();
  const page = pagesOf("transcript_items", "overflow")[0]!;
  database.close();
  overwrite(path, (page - 1) * PAGE + 100, 100);
  expect(checkStore(path)).toBe("a value in transcript_items.item cannot be read");
});

test("after damage to random pages, the repaired store is valid, keeps the other pages' rows, and reports each loss", () => {
  const { path, database, folders } = filledStore();
  writeBackup(path, NOW - HOUR);
  moveOn(database);
  const before = rowsOf(database);
  type Page = { pageno: number; name: string; pagetype: string; ncell: number };
  const pages = database.all<Page>("SELECT pageno, name, pagetype, ncell FROM dbstat");
  database.close();
  const sound = fs.readFileSync(path);

  for (let seed = 1; seed <= 100; seed++) {
    const random = new Random(seed);
    const hit = Array.from({ length: 1 + random.below(6) }, () => random.pick(pages));
    const bytes = Buffer.from(sound);
    for (const { pageno } of hit) {
      // Disks fail by the sector.
      const first = random.chance(0.5) ? 0 : random.below(8);
      const [end, isZeroed] = [first + 1 + random.below(8 - first), random.chance(0.5)];
      for (let at = first * 512; at < end * 512; at++)
        bytes[(pageno - 1) * PAGE + at] = isZeroed ? 0 : random.below(256);
    }
    fs.writeFileSync(path, bytes);
    try {
      repairStore(path, folders, NOW, MIGRATIONS);
      expect(checkStore(path)).toBeUndefined();
      const after = new Database(path);
      const [rows, { gaps }] = [rowsOf(after), repairsIn(after).read()!.at(-1)!];
      expectNothingCameBack(after);
      after.close();
      for (const table of TABLES) {
        const own = hit.filter(({ name }) => name === table);
        const atRisk = own.reduce((sum, page) => sum + (page.pagetype === "overflow" ? 1 : page.ncell), 0);
        const missing = before[table]!.length - rows[table]!.length;
        // Without the header's list of free pages, rows below a damaged page cannot be told from deleted ones.
        const isCutOff = hit.some(({ pageno }) => pageno === 1) && own.some(({ pagetype }) => pagetype === "internal");
        expect(missing, table).toBeLessThanOrEqual(isCutOff ? Infinity : atRisk);
        const gap = gaps.find((found) => found.table === table);
        expect(missing > 0 && !gap, table).toBe(false);
        // A thread's state decides what becomes of its prompts.
        const isAffected = own.length > 0 || (table === "prompts" && hit.some(({ name }) => name === "threads"));
        expect(isAffected || isDeepStrictEqual(rows[table], before[table]), table).toBe(true);
      }
    } catch (error) {
      throw new Error(`Seed ${seed} failed, with ${JSON.stringify(hit)}`, { cause: error });
    }
  }
});
