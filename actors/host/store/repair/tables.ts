// What a repair must know of a table beyond its schema. A table that is not listed is salvaged too, without old rows.

export interface TableRules {
  /** What the user calls its rows, in the plural. */
  readonly holds: string;
  /** Damage inside a long value shows only in that it no longer parses. */
  readonly json?: readonly string[];
  /**
   * Whether a row that may be out of date, such as one from a backup, may fill a gap. Allow it only if such a row
   * cannot repeat work or restore a permission, or if `reconcile` ensures that.
   */
  readonly takesOldRows?: boolean;
  /** It is built again, so its loss is not reported. */
  readonly isCache?: boolean;
}

const RULES: Readonly<Record<string, TableRules>> = {
  threads: { holds: "Threads", json: ["outcome", "added_folders"], takesOldRows: true },
  prompts: { holds: "Queued prompts and records of finished ones", json: ["content", "fate"], takesOldRows: true },
  journal_files: { holds: "Session files", isCache: true },
  receipts: { holds: "Records of finished commands", json: ["answer"], takesOldRows: true },
  devices: { holds: "Paired devices and signed-in browsers, which must sign in again" },
  sign_in_codes: { holds: "Unused sign-in links" },
  memos: { holds: "Remembered values, such as the port and network access", json: ["value"], takesOldRows: true },
  kit_folders: { holds: "Permissions of installed extensions, which you must allow again", takesOldRows: true },
  // Kits keep work in progress here, and only they know which of it has finished.
  kit_values: { holds: "Values that extensions have stored", json: ["value"] },
  transcripts: { holds: "Links from threads to their agents' conversations", json: ["facts"], takesOldRows: true },
  transcript_names: { holds: "Names of agents' conversations", takesOldRows: true },
  transcript_items: { holds: "Transcript entries of agents other than Pi", json: ["item"], takesOldRows: true },
  transcript_images: { holds: "Images in transcripts", takesOldRows: true },
  transcript_spending: { holds: "Usage records", takesOldRows: true },
  deleted_names: { holds: "Records of what was deleted for good", takesOldRows: true },
  unheard_deletions: { holds: "Deletions that kits have yet to act on", takesOldRows: true },
  attachment_uses: { holds: "Links from threads to their attachments", takesOldRows: true },
  jobs: { holds: "Operations that were in progress", json: ["job"] },
};

export function rulesOf(table: string): TableRules {
  return RULES[table] ?? { holds: `Rows of the table ${table}` };
}
