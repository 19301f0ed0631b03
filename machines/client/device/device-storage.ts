import type * as z from "zod/mini";
import { jsonOf } from "../../json.ts";
import { Store } from "../store.ts";

/** Text that stays on this device, shared by its windows. */
export interface DeviceStorage {
  keys(): string[];
  get(key: string): string | null;
  /** `null` removes the key. A write that fails is reported to the user, not thrown. */
  set(key: string, value: string | null): void;
  /** Listens for another window's writes, until `signal` aborts. */
  onChange(listener: (key: string) => void, signal?: AbortSignal): void;
}

export function readStored<Value>(
  storage: DeviceStorage,
  key: string,
  schema: z.ZodMiniType<Value>,
): Value | undefined {
  return schema.safeParse(jsonOf(storage.get(key) ?? "")).data;
}

/** Each record has its own key, so windows never overwrite each other's and a damaged record affects no other. */
export class StoredRecords<Value> extends Store<ReadonlyMap<string, Value>> {
  readonly #storage: DeviceStorage;
  readonly #prefix: string;

  constructor(storage: DeviceStorage, prefix: string, schema: z.ZodMiniType<Value>) {
    super(new Map());
    this.#storage = storage;
    this.#prefix = prefix;
    for (const key of storage.keys())
      if (key.startsWith(prefix)) this.#hold(key.slice(prefix.length), readStored(storage, key, schema));
    storage.onChange(
      (key) =>
        key.startsWith(prefix) && this.changedElsewhere(key.slice(prefix.length), readStored(storage, key, schema)),
    );
  }

  /** Another window has written this record. */
  protected changedElsewhere(id: string, value: Value | undefined): void {
    this.#hold(id, value);
  }

  /** `undefined` removes the record. */
  put(id: string, value: Value | undefined): void {
    this.#storage.set(this.#prefix + id, value === undefined ? null : JSON.stringify(value));
    this.#hold(id, value);
  }

  #hold(id: string, value: Value | undefined): void {
    const records = new Map(this.current);
    if (value === undefined) records.delete(id);
    else records.set(id, value);
    this.set(records);
  }
}

/** A value that is kept on this device, and that views can follow. */
export class StoredValue<Value> extends Store<Value> {
  readonly #write: (value: Value) => void;

  constructor(
    storage: DeviceStorage,
    key: string,
    schema: z.ZodMiniType<Value>,
    fallback: Value,
    signal?: AbortSignal,
  ) {
    super(readStored(storage, key, schema) ?? fallback);
    this.#write = (value) => storage.set(key, JSON.stringify(value));
    storage.onChange((changed) => changed === key && super.set(readStored(storage, key, schema) ?? fallback), signal);
  }

  override set(value: Value): void {
    this.#write(value);
    super.set(value);
  }
}
