import { readFileSync } from "node:fs";
import { runStoreTask, type StoreTask } from "../host/store/tasks.ts";

process.stdout.write(runStoreTask(JSON.parse(readFileSync(0, "utf8")) as StoreTask) ?? "");
