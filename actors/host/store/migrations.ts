import type { Database } from "./database.ts";

/** The store's format version is the number of these that have run. A released one never changes. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE threads (
    id TEXT PRIMARY KEY,
    runtime TEXT NOT NULL,
    journal TEXT NOT NULL,
    cwd TEXT NOT NULL,
    title TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    turn_mark INTEGER,
    turn_prompt TEXT,
    outcome TEXT,
    unfinished INTEGER NOT NULL DEFAULT 0,
    resume_at_reset INTEGER NOT NULL DEFAULT 0,
    trashed_at INTEGER
  ) STRICT;
  CREATE INDEX threads_by_time ON threads (updated_at, id) WHERE trashed_at IS NULL;
  CREATE INDEX threads_in_trash ON threads (trashed_at) WHERE trashed_at IS NOT NULL;
  CREATE INDEX threads_with_work ON threads (id) WHERE turn_mark IS NOT NULL OR resume_at_reset;

  CREATE TABLE prompts (
    id TEXT PRIMARY KEY,
    thread TEXT NOT NULL,
    position INTEGER NOT NULL,
    state TEXT NOT NULL,
    content TEXT,
    fate TEXT,
    accepted_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX open_prompts ON prompts (thread, position) WHERE state != 'done';

  CREATE TABLE journal_files (
    path TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    modified_at REAL NOT NULL,
    thread TEXT,
    problem TEXT
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE receipts (id TEXT PRIMARY KEY, answer TEXT, at INTEGER NOT NULL) STRICT;
  CREATE TABLE devices (token_hash TEXT PRIMARY KEY, signed_in_at INTEGER NOT NULL) STRICT;
  CREATE TABLE sign_in_codes (code_hash TEXT PRIMARY KEY, expires_at INTEGER NOT NULL) STRICT;
  CREATE TABLE memos (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
  `,
  `
  ALTER TABLE threads ADD COLUMN access TEXT NOT NULL DEFAULT 'default';
  CREATE TABLE kit_folders (folder TEXT PRIMARY KEY, origin TEXT NOT NULL, project TEXT, kit TEXT NOT NULL,
    source TEXT, seal TEXT, gates INTEGER NOT NULL DEFAULT 0) STRICT;
  CREATE TABLE kit_values (kit TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (kit, key)) STRICT, WITHOUT ROWID;
  `,
  `
  CREATE TABLE transcripts (thread TEXT PRIMARY KEY, facts TEXT NOT NULL) STRICT;
  CREATE TABLE transcript_names (name TEXT PRIMARY KEY, thread TEXT NOT NULL) STRICT;
  CREATE TABLE transcript_items (thread TEXT NOT NULL, number INTEGER NOT NULL, open INTEGER NOT NULL,
    item TEXT NOT NULL, whole TEXT, PRIMARY KEY (thread, number)) STRICT;
  CREATE INDEX open_items ON transcript_items (thread, number) WHERE open;
  CREATE TABLE transcript_images (thread TEXT NOT NULL, name TEXT NOT NULL, mime TEXT NOT NULL, bytes BLOB NOT NULL,
    PRIMARY KEY (thread, name)) STRICT;
  CREATE TABLE transcript_spending (thread TEXT NOT NULL, at INTEGER NOT NULL, model TEXT NOT NULL, input REAL NOT NULL,
    output REAL NOT NULL, cacheRead REAL NOT NULL, cacheWrite REAL NOT NULL, cost REAL NOT NULL) STRICT;
  CREATE INDEX spending_by_thread ON transcript_spending (thread);
  CREATE TRIGGER forget_transcript AFTER DELETE ON threads WHEN old.runtime != 'pi' BEGIN
    DELETE FROM transcripts WHERE thread = old.id;
    DELETE FROM transcript_names WHERE thread = old.id;
    DELETE FROM transcript_items WHERE thread = old.id;
    DELETE FROM transcript_images WHERE thread = old.id;
    DELETE FROM transcript_spending WHERE thread = old.id;
  END;
  `,
  `
  ALTER TABLE threads ADD COLUMN parent TEXT;
  ALTER TABLE threads ADD COLUMN priority TEXT NOT NULL DEFAULT 'normal';
  CREATE INDEX threads_by_parent ON threads (parent) WHERE parent IS NOT NULL;
  `,
  `
  ALTER TABLE devices RENAME TO browsers;
  CREATE TABLE devices (id TEXT PRIMARY KEY, token_hash TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, name TEXT NOT NULL,
    access TEXT NOT NULL, idle_days INTEGER, created_at INTEGER NOT NULL, used_at INTEGER NOT NULL, changed_at INTEGER,
    CHECK ((kind = 'browser') = (access = 'owner'))) STRICT;
  INSERT INTO devices SELECT lower(hex(randomblob(6))), token_hash, 'browser', 'Browser', 'owner', 90, signed_in_at,
    unixepoch() * 1000, NULL FROM browsers;
  DROP TABLE browsers;
  `,
  "ALTER TABLE prompts ADD COLUMN sender TEXT",
  "CREATE TABLE jobs (id TEXT PRIMARY KEY, job TEXT NOT NULL, step INTEGER NOT NULL, undoing INTEGER NOT NULL) STRICT",
  `
  ALTER TABLE threads ADD COLUMN added_folders TEXT NOT NULL DEFAULT '[]';
  CREATE TABLE deleted_names (name TEXT PRIMARY KEY) STRICT;
  CREATE TABLE unheard_deletions (kit TEXT NOT NULL, thread TEXT NOT NULL, PRIMARY KEY (kit, thread)) STRICT;
  CREATE TABLE attachment_uses (thread TEXT NOT NULL, attachment TEXT NOT NULL, PRIMARY KEY (thread, attachment)) STRICT;
  INSERT OR IGNORE INTO attachment_uses SELECT thread, value ->> 'id' FROM prompts, json_each(content, '$.attachments')
    WHERE state != 'done' AND json_valid(content);
  CREATE TRIGGER note_attachments AFTER INSERT ON prompts BEGIN
    INSERT OR IGNORE INTO attachment_uses SELECT new.thread, value ->> 'id' FROM json_each(new.content, '$.attachments');
  END;
  CREATE TRIGGER forget_attachments AFTER DELETE ON threads BEGIN
    DELETE FROM attachment_uses WHERE thread = old.id;
  END;
  `,
];

/** Each step commits with its number, so a crash leaves one format or the next. */
export function migrate(database: Database, migrations: readonly string[] = MIGRATIONS): void {
  for (let version = database.version; version < migrations.length; version++) {
    database.transaction(() => database.exec(`${migrations[version]}; PRAGMA user_version = ${version + 1}`));
  }
}
