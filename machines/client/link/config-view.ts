import type { AllSettings } from "../../host/settings.ts";
import type { Peer, Watch } from "../../protocol/actor.ts";
import {
  type Level,
  type Levels,
  ownerOf,
  resolveSetting,
  type SettingName,
  settingsOf,
} from "../../protocol/settings.ts";
import { Store } from "../store.ts";

interface Write extends SettingName {
  readonly level: Level;
  readonly value: unknown;
}

function withWrite(levels: Levels, { level, key, entry, value }: Write): Levels {
  const files = levels.files.map((file) => {
    if (file.level !== level || file.owner !== ownerOf(key)) return file;
    const held = entry === undefined ? value : { ...(file.values[key] as object), [entry]: value };
    return { ...file, values: { ...file.values, [key]: held } };
  });
  return { ...levels, files };
}

/** The settings of the host or of a project. A change shows at once, and is reverted if the host refuses it. */
export class ConfigView extends Store<Levels | undefined> {
  readonly #peer: Peer;
  readonly #project: string | undefined;
  readonly #watch: Watch<Levels, Levels>;
  readonly #pending = new Set<Write>();
  readonly #resolved = new Map<string, unknown>();

  constructor(peer: Peer, project?: string) {
    super(undefined);
    this.#peer = peer;
    this.#project = project;
    this.#watch = peer.watch(settingsOf(project));
    this.#watch.subscribe(() => this.#update());
  }

  /** The same value comes back until the settings change. `undefined` before the host has answered. */
  get<Key extends keyof AllSettings>(key: Key): AllSettings[Key] | undefined {
    if (this.current && !this.#resolved.has(key)) this.#resolved.set(key, resolveSetting(this.current, { key }).value);
    return this.#resolved.get(key) as AllSettings[Key] | undefined;
  }

  /** `undefined` takes the key out of that level. */
  async write(level: Level, { key, entry }: SettingName, value: unknown): Promise<void> {
    const write = { level, key, entry, value };
    this.#pending.add(write);
    this.#update();
    try {
      await this.#peer.ask(settingsOf(this.#project), "set", write);
    } finally {
      this.#pending.delete(write);
      this.#update();
    }
  }

  /** Stores whether the user trusts the project. `null` takes the decision back. */
  trust(trusted: boolean | null): Promise<void> {
    return this.#peer.ask(settingsOf(this.#project), "trust", { trusted });
  }

  close(): void {
    this.#watch.close();
  }

  #update(): void {
    const { current } = this.#watch;
    this.#resolved.clear();
    this.set(current.status === "ready" ? [...this.#pending].reduce(withWrite, current.state) : undefined);
  }
}

const KEPT_PROJECTS = 6;

export class ConfigViews {
  readonly host: ConfigView;
  readonly #peer: Peer;
  readonly #projects = new Map<string, ConfigView>();

  constructor(peer: Peer) {
    this.#peer = peer;
    this.host = new ConfigView(peer);
  }

  of(project: string | undefined): ConfigView {
    if (project === undefined) return this.host;
    const known = this.#projects.get(project);
    if (known) return known;
    for (const [other, view] of this.#projects) {
      if (this.#projects.size < KEPT_PROJECTS || view.followed) continue;
      view.close();
      this.#projects.delete(other);
    }
    const view = new ConfigView(this.#peer, project);
    this.#projects.set(project, view);
    return view;
  }
}
