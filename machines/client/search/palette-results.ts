import { type Findable, ranked } from "./text-match.ts";

export interface Section<Row> {
  readonly title: string;
  readonly rows: readonly Row[];
}

export interface Candidates<Row> {
  /** Each command has its group's name as its keywords. */
  readonly commands: readonly Row[];
  /** Each source has already matched its own rows. */
  readonly sources: readonly Section<Row>[];
  readonly settings: readonly Row[];
}

const MAX_SETTINGS_ROWS = 8;

/**
 * Orders the palette: commands that match by label, the sources in the order of registration, Settings, and then
 * commands that match only by group. With an empty query, the sources come first.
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
