// Runs once its host has ended. See `startReaper`.
import { killTagged } from "../system/process-tags.ts";

killTagged(process.argv[2] ?? "");
