import { type Findable, ranked } from "./text-match.ts";

export interface Section<Row> {
  readonly title: string;
  readonly rows: readonly Row[];
}

export interface Candidates<Row> {
  /** Each has its group as its keywords. */
  readonly commands: readonly Row[];
  /** Already matched, each by its source. */
  readonly sources: readonly Section<Row>[];
  readonly settings: readonly Row[];
}

const MAX_SETTINGS_ROWS = 8;

/**
 * The palette's order: commands by their labels, the sources as they were registered, Settings, and last the commands
 * that only their group matched. With nothing typed there are no labels to go by, and the sources lead.
 */
export function paletteResults<Row extends Findable>(query: string, found: Candidates<Row>): Section<Row>[] {
  const { commands, sources, settings } = found;
  const byLabel = ranked(
    commands.map((row) => ({ label: row.label, row })),
    query,
  ).map(({ row }) => row);
  const sections =
    query.trim() === ""
      ? [...sources, { title: "Commands", rows: commands }]
      : [
          { title: "Commands", rows: byLabel },
          ...sources,
          { title: "Settings", rows: ranked(settings, query).slice(0, MAX_SETTINGS_ROWS) },
          { title: "Related commands", rows: ranked(commands, query).filter((row) => !byLabel.includes(row)) },
        ];
  return sections.filter(({ rows }) => rows.length > 0);
}
