import { isDeepStrictEqual } from "node:util";
import { settingsForReaders } from "../../../machines/host/for-readers.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { type Levels, settingsProtocol } from "../../../machines/protocol/settings.ts";
import { RedactedFeed } from "../../../transports/redacted-feed.ts";
import { serve, type Served } from "../../../transports/served.ts";
import type { Config } from "./config.ts";
import { watchFiles } from "./watch-files.ts";

export interface SettingsServiceOptions {
  readonly config: Config;
  /** Other files whose changes `changed` should also be told about. */
  readonly alsoWatched: readonly string[];
  readonly changed: () => void;
  readonly failed: (error: unknown) => void;
}

interface Shown {
  levels: Levels;
  unwatch?: () => void;
  readonly feed: RedactedFeed<Levels>;
}

/** With more projects than this, those that no client shows are no longer watched. */
const KEPT_PROJECTS = 8;

/** Shows clients the settings of the host and of their projects, and keeps that current. */
export class SettingsService {
  readonly #options: SettingsServiceOptions;
  readonly #shown = new Map<string | undefined, Shown>();

  constructor(options: SettingsServiceOptions) {
    this.#options = options;
  }

  at(project: string | undefined): Served {
    const { config } = this.#options;
    const { feed } = this.#shown.get(project) ?? this.#show(project);
    this.#publish();
    const thenPublish = (work: Promise<void>): Promise<void> => work.finally(() => this.#changed());
    return serve(
      settingsProtocol,
      {
        set: ({ level, value, ...name }) => thenPublish(config.write(project, level, name, value)),
        trust({ trusted }) {
          if (project === undefined) throw new Refusal("invalid", "Choose a project to trust.");
          return thenPublish(config.trust(project, trusted));
        },
      },
      feed,
    );
  }

  reload(): void {
    this.#options.config.reload();
    this.#changed();
  }

  #show(project: string | undefined): Shown {
    for (const [other, { feed, unwatch }] of this.#shown) {
      if (other === undefined || feed.watched || this.#shown.size <= KEPT_PROJECTS) continue;
      unwatch?.();
      this.#shown.delete(other);
    }
    const shown: Shown = {
      levels: this.#options.config.levels(project),
      feed: new RedactedFeed(() => shown.levels, settingsForReaders),
    };
    this.#shown.set(project, shown);
    return shown;
  }

  #changed(): void {
    this.#publish();
    this.#options.changed();
  }

  #publish(): void {
    const { config, alsoWatched, failed } = this.#options;
    for (const [project, shown] of this.#shown) {
      const levels = config.levels(project);
      if (!isDeepStrictEqual(levels, shown.levels)) shown.feed.publish((shown.levels = levels));
      if (!config.watching) {
        shown.unwatch?.();
        shown.unwatch = undefined;
        continue;
      }
      const own = levels.files.filter(({ level }) => (level === "host") === (project === undefined));
      const paths = [
        ...own.map(({ path }) => path),
        ...(project === undefined ? [config.trustPath, ...alsoWatched] : []),
      ];
      shown.unwatch ??= watchFiles(paths, () => this.#changed(), failed);
    }
  }
}
